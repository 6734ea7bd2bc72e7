/** Utilities that several features share. */
package dev.hearth.common;
