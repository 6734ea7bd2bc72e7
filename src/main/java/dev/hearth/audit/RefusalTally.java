package dev.hearth.audit;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which refusals in a period get their own line, and counts the rest. Refusals are grouped
 * by caller and reason. An anonymous caller can vary neither much, so its flood cannot hide a known
 * user's refusal.
 */
final class RefusalTally {
  private static final int MAX_GROUPS = 20;
  private static final Group ALL_OTHERS = new Group(null, AuditLog.REFUSED + "various", null);

  private record Group(@Nullable String who, String result, @Nullable String reason) {}

  private static final class Unwritten {
    private long count;
    private AuditEntry last;

    Unwritten(AuditEntry first) {
      this.last = first;
    }
  }

  private final int maxRepeats;
  private final Map<Group, Unwritten> groups = new LinkedHashMap<>();
  private int repeats;

  RefusalTally(int maxRepeats) {
    this.maxRepeats = maxRepeats;
  }

  /** Whether the refusal is to be written now. If it is not, it is counted. */
  synchronized boolean admit(AuditEntry refusal) {
    Group group = new Group(refusal.who(), refusal.result(), refusal.reason());
    if (!groups.containsKey(group) && groups.size() < MAX_GROUPS) {
      groups.put(group, new Unwritten(refusal));
      return true;
    }
    if (repeats < maxRepeats) {
      repeats++;
      return true;
    }
    Unwritten unwritten =
        groups.computeIfAbsent(
            groups.containsKey(group) ? group : ALL_OTHERS, unused -> new Unwritten(refusal));
    unwritten.count++;
    unwritten.last = refusal;
    return false;
  }

  /** Begins a new period. Each summary has the time, action and target of its last refusal. */
  synchronized List<AuditEntry> endPeriod() {
    List<AuditEntry> summaries = new ArrayList<>();
    groups.forEach(
        (group, unwritten) -> {
          AuditEntry last = unwritten.last;
          if (unwritten.count > 0) {
            summaries.add(
                new AuditEntry(
                    last.time(),
                    group.who(),
                    last.action(),
                    last.target(),
                    group.result(),
                    group.reason(),
                    unwritten.count));
          }
        });
    groups.clear();
    repeats = 0;
    return summaries;
  }
}
