"""The default catalog, the users that SQL sees, and the audit lines of writes."""
