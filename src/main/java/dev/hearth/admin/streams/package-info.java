/** The admin calls on kept streams. */
package dev.hearth.admin.streams;
