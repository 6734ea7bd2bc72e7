/** The admin calls on sessions' Python environments, in REST and gRPC. */
package dev.hearth.admin.python;
