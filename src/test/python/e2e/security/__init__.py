"""Authentication, roles, TLS and the audit log, on servers of their own."""
