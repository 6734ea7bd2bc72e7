package dev.hearth.admin;

import java.util.List;

/** Who makes an admin call. */
public record Caller(String user, List<String> roles) {
  public Caller {
    roles = roles.stream().sorted().toList();
  }
}
