package dev.hearth.arrow.codec;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** A column's distinct values in order of first appearance, and each row's index among them. */
final class Dictionary {
  /** With more distinct values than this share of the rows, a dictionary saves too little. */
  private static final double MOST_DISTINCT = 0.7;

  /** Bounds the time spent on a column whose hashes collide. Such a column gets no dictionary. */
  private static final int MOST_PROBES = 200;

  /** For each distinct value, the first row that has it. */
  final int[] firstRows;

  final long[] ids;

  interface RowEquality {
    boolean test(int first, int second);
  }

  private Dictionary(int[] firstRows, long[] ids) {
    this.firstRows = firstRows;
    this.ids = ids;
  }

  /**
   * Hashes and compares values by row number, which avoids an object for each. Empty if a
   * dictionary would not pay off.
   */
  static Optional<Dictionary> of(int rows, IntUnaryOperator hash, RowEquality same) {
    int bits = Math.min(30, Integer.SIZE - Integer.numberOfLeadingZeros(rows) + 1);
    int[] idPlusOne = new int[1 << bits];
    int[] firstRows = new int[rows];
    long[] ids = new long[rows];
    int distinct = 0;
    for (int row = 0; row < rows; row++) {
      int slot = (hash.applyAsInt(row) * 0x9E3779B9) >>> (Integer.SIZE - bits);
      for (int probes = 0;
          idPlusOne[slot] != 0 && !same.test(firstRows[idPlusOne[slot] - 1], row);
          slot = (slot + 1) & (idPlusOne.length - 1)) {
        if (++probes > MOST_PROBES) {
          return Optional.empty();
        }
      }
      if (idPlusOne[slot] == 0) {
        if (distinct >= rows * MOST_DISTINCT) {
          return Optional.empty();
        }
        firstRows[distinct] = row;
        idPlusOne[slot] = ++distinct;
      }
      ids[row] = idPlusOne[slot] - 1L;
    }
    return Optional.of(new Dictionary(Arrays.copyOf(firstRows, distinct), ids));
  }
}
