/**
 * What happens to a Connect request, in order. Start at {@link dev.hearth.request.RequestSteps}.
 */
package dev.hearth.request;
