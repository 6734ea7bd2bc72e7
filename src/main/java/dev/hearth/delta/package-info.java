/** The Delta Lake that ships with the server: its switch, and the errors that point to it. */
package dev.hearth.delta;
