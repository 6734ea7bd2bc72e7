package dev.hearth.arrow.codec;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/** The distinct values of a column in the order of their first use, and each row's place there. */
final class Dictionary<T> {
  /** With more distinct values than this share of the rows, a dictionary saves too little. */
  private static final double MOST_DISTINCT = 0.7;

  final List<T> values = new ArrayList<>();
  final long[] ids;

  private Dictionary(int rows) {
    ids = new long[rows];
  }

  static <T> Optional<Dictionary<T>> of(int rows, IntFunction<T> valueAt) {
    Dictionary<T> dictionary = new Dictionary<>(rows);
    Map<T, Integer> known = new HashMap<>();
    for (int row = 0; row < rows; row++) {
      T value = valueAt.apply(row);
      Integer id = known.get(value);
      if (id == null) {
        id = known.size();
        if (id >= rows * MOST_DISTINCT) {
          return Optional.empty();
        }
        known.put(value, id);
        dictionary.values.add(value);
      }
      dictionary.ids[row] = id;
    }
    return Optional.of(dictionary);
  }
}
