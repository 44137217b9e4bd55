package io.gpuscan.arrow.internal.pack;

import java.util.Arrays;

/**
 * Finds where a word falls among sorted bounds with one look-up. It divides their range into equal
 * cells, and can answer for any cell that holds no bound.
 */
final class BoundGrid {
  static final int UNDECIDED = -1;

  private static final int CELL_BITS = 13;

  private final long lowest;
  private final long highest;
  private final int shift;

  /**
   * The answer for words below the lowest bound, then for each cell, then for words above the
   * highest.
   */
  private final int[] answers = new int[(1 << CELL_BITS) + 2];

  BoundGrid(long[] sorted, int from, int to) {
    lowest = sorted[from];
    highest = sorted[to - 1];
    shift = Math.max(0, 64 - Long.numberOfLeadingZeros(highest - lowest) - CELL_BITS);
    int next = 0;
    for (int bound = from; bound < to; bound++) {
      int cell = cell(sorted[bound]);
      Arrays.fill(answers, Math.min(next, cell), cell, bound);
      answers[cell] = UNDECIDED;
      next = cell + 1;
    }
    Arrays.fill(answers, next, answers.length, to);
  }

  /** The position of the first bound above the word, or {@link #UNDECIDED}. */
  int firstAbove(long word) {
    return answers[cell(word)];
  }

  private int cell(long word) {
    if (word < lowest) {
      return 0;
    }
    return word > highest ? answers.length - 1 : 1 + (int) (word - lowest >>> shift);
  }
}
