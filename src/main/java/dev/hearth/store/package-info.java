/** What the server's stores share: a versioned SQLite file, and a key for the values in it. */
package dev.hearth.store;
