/** The workers' interpreter: checks it, and unpacks Hearth's Python modules for it. */
package dev.hearth.python;
