"""With authentication on, a user without the role trusted reaches only what is theirs."""
