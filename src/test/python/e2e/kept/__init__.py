"""Kept streams: those that belong to a user, and run with no client."""
