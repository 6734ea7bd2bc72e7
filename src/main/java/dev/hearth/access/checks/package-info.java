/** Puts the questions of a confined user's SQL, plans and catalog calls to the rules. */
package dev.hearth.access.checks;
