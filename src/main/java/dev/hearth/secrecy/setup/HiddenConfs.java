package dev.hearth.secrecy.setup;

import dev.hearth.common.SessionId;

/** Says which confs read as unset in one session, beyond those that are secret in all. */
public interface HiddenConfs {
  boolean hides(SessionId session, String key);
}
