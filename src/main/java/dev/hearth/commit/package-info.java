/**
 * Makes a change to files and to the catalog all or nothing. A {@link dev.hearth.commit.Commit}
 * locks what it changes, records how to undo and how to finish the change, and then makes it.
 */
package dev.hearth.commit;
