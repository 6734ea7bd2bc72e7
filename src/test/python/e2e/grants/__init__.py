"""Owners, groups and grants, on servers with tokens."""
