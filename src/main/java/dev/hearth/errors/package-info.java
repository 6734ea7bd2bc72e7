/** The statuses and error bodies of failed calls, in HTTP and in gRPC. */
package dev.hearth.errors;
