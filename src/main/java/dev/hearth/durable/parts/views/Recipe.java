package dev.hearth.durable.parts.views;

import dev.hearth.common.SessionOwned;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.connect.proto.Relation;
import org.sparkproject.connect.protobuf.CodedInputStream;

/**
 * Everything needed to analyze a DataFrame's view again.
 *
 * @param relation the client's serialized Relation message
 * @param views the ids of the views that it reads, by their names when it was created
 * @param seeds the seeds of its random functions, in the order of {@link PlanWalk}
 * @param listings the files of each relation that it reads, in the same order
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Recipe(
    byte[] relation,
    AnalysisState surroundings,
    Map<String, String> views,
    List<Long> seeds,
    List<FileListing> listings,
    PlanFingerprint fingerprint)
    implements SessionOwned {

  Recipe with(List<FileListing> refreshed) {
    return new Recipe(relation, surroundings, views, seeds, refreshed, fingerprint);
  }

  Relation parsed() {
    CodedInputStream in = CodedInputStream.newInstance(relation);
    // The gRPC listener already checked the nesting depth when the message arrived.
    in.setRecursionLimit(Integer.MAX_VALUE);
    try {
      return Relation.parseFrom(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
