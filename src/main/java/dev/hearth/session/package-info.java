/** Spark Connect sessions, their life cycle, and the resources that each one owns. */
package dev.hearth.session;
