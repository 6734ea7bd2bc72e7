package dev.hearth.session;

/** Fired before a session's first request, so that features can attach resources to it. */
public record SessionOpened(Session session) {}
