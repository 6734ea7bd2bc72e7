/** The admin calls on queries, usage, slots and output, over REST and gRPC. */
package dev.hearth.admin.queries;
