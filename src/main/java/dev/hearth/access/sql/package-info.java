/** GRANT, REVOKE, the statements on groups and owners, and is_member. */
package dev.hearth.access.sql;
