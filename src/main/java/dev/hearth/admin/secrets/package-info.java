/** The admin calls on secrets. None answers with a value. */
package dev.hearth.admin.secrets;
