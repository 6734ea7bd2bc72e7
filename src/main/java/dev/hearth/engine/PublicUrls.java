package dev.hearth.engine;

import jakarta.inject.Singleton;

/** The URLs that the server prints when it is ready. */
@Singleton
final class PublicUrls {
  private final ServerConfig config;

  PublicUrls(ServerConfig config) {
    this.config = config;
  }

  String connect() {
    return "sc://" + authority(config.connectPort());
  }

  String admin() {
    return "http://" + authority(config.adminPort());
  }

  private String authority(int port) {
    String host = config.host();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
