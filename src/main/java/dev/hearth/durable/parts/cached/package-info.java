/** Which frames and tables a session has cached. Their rows are computed again after a restart. */
package dev.hearth.durable.parts.cached;
