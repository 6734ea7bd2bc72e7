/** The admin call on one session's Python, which its owner may make too. */
package dev.hearth.admin.sessions.python;
