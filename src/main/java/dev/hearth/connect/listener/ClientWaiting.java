package dev.hearth.connect.listener;

/** Fired, on a call's thread, for each call that has to wait for the end of the start. */
public record ClientWaiting() {}
