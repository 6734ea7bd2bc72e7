/** Tables and their grants, for the console. */
package dev.hearth.admin.tables;
