/**
 * Decides who is confined, and what a confined user may name: paths, formats, options and confs.
 */
package dev.hearth.access;
