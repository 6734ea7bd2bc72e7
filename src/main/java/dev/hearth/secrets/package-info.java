/** Named secrets: their encrypted store, who may change one, and their values for a session. */
package dev.hearth.secrets;
