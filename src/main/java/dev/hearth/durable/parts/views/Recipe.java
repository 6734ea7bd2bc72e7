package dev.hearth.durable.parts.views;

import dev.hearth.common.Weighed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.connect.proto.Relation;
import org.sparkproject.connect.protobuf.CodedInputStream;

/**
 * How to make a DataFrame's view again.
 *
 * @param relation the client's own message
 * @param views the ids of the views that it reads, by the names that they had then
 * @param seeds those of its random functions, in the order of {@link PlanWalk}
 * @param listings those of the folders that it reads, in the same order
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Recipe(
    byte[] relation,
    Surroundings surroundings,
    Map<String, String> views,
    List<Long> seeds,
    List<Listing> listings,
    Fingerprint fingerprint)
    implements Weighed {

  Recipe with(List<Listing> refreshed) {
    return new Recipe(relation, surroundings, views, seeds, refreshed, fingerprint);
  }

  Relation parsed() {
    CodedInputStream in = CodedInputStream.newInstance(relation);
    // It passed the listener's limit when it came.
    in.setRecursionLimit(Integer.MAX_VALUE);
    try {
      return Relation.parseFrom(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
