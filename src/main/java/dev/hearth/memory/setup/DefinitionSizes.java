package dev.hearth.memory.setup;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.catalog.VariableDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.util.SizeEstimator;

/** The size and the owner of each view, function and other definition that still exists. */
final class DefinitionSizes {
  /** What Spark's metadata takes for even the smallest definition. */
  private static final long OVERHEAD = 2 << 10;

  private record Entry(String user, DefinitionKind kind, long bytes) {}

  /** The keys are Spark's own objects, held weakly and compared by identity. */
  private final Map<Object, Entry> entries = new MapMaker().weakKeys().makeMap();

  /** Records what a request has just defined: the object that was not there before it. */
  void add(Definition definition, SessionHolder session, List<?> before) {
    Set<Object> known = identitySet(before);
    for (Object made : definition.kind().existingIn(session)) {
      if (!known.contains(made) && !entries.containsKey(made)) {
        long bytes = OVERHEAD + definition.heapBytes() + bytesBeyondTheRequest(made);
        entries.put(made, new Entry(session.userId(), definition.kind(), bytes));
        return;
      }
    }
  }

  /**
   * Records the definitions of one kind that a restart has restored. Only their total size is
   * known, so each counts an equal part of it.
   */
  void addRestored(DefinitionKind kind, SessionHolder session, long totalBytes) {
    List<?> restored = kind.existingIn(session);
    for (Object one : restored) {
      entries.put(one, new Entry(session.userId(), kind, OVERHEAD + totalBytes / restored.size()));
    }
  }

  /** Forgets the definitions that have been dropped or replaced. */
  void removeDropped(SessionHolder session) {
    // The entries are read before Spark's objects, so one that is added meanwhile stays.
    entries.entrySet().stream()
        .collect(Collectors.groupingBy(entry -> entry.getValue().kind()))
        .forEach(
            (kind, recorded) -> {
              Set<Object> existing = identitySet(kind.existingIn(session));
              recorded.stream()
                  .map(Map.Entry::getKey)
                  .filter(object -> !existing.contains(object))
                  .forEach(entries::remove);
            });
  }

  long bytes() {
    return entries.values().stream().mapToLong(Entry::bytes).sum();
  }

  long bytesOf(String user) {
    return entries.values().stream()
        .filter(entry -> entry.user().equals(user))
        .mapToLong(Entry::bytes)
        .sum();
  }

  /** A small request can define a large plan, or give a variable the result of a query. */
  private static long bytesBeyondTheRequest(Object made) {
    if (made instanceof TemporaryViewRelation view && view.plan().isDefined()) {
      return PlanSize.of(view.plan().get());
    }
    if (made instanceof VariableDefinition variable) {
      return SizeEstimator.estimate(variable.currentValue().value());
    }
    return made instanceof LogicalPlan plan ? PlanSize.of(plan) : 0;
  }

  private static Set<Object> identitySet(List<?> objects) {
    Set<Object> set = Sets.newIdentityHashSet();
    set.addAll(objects);
    return set;
  }
}
