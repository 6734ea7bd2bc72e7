/** Keeps secrets out of text and out of child processes, on the driver and on executors. */
package dev.hearth.secrecy;
