/** Conf writes: validates variables, and starts the build of changed packages. */
package dev.hearth.connect.config;
