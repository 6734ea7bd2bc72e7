/**
 * Stores and restores temporary views. A SQL view is stored as its text. A DataFrame view is an
 * analyzed plan, which cannot be stored. So {@code RecipeRecorder} keeps the client's message and
 * the session state that it depended on, {@code ViewRebuilder} analyzes it again at its first use,
 * and {@code PlanFingerprint} checks that the result is the same.
 */
package dev.hearth.durable.parts.views;
