/**
 * Temporary views. One that was made by SQL is its text. One that was made from a DataFrame is a
 * plan, which has no stored form, so it is analyzed again among what it first saw.
 */
package dev.hearth.durable.parts.views;
