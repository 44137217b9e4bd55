package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Gives strings integers that sort as they do. It sorts by seven bytes at a time, and goes deeper
 * only within groups that still tie, so the work is linear in the bytes that tell strings apart.
 */
final class StringRanks {
  private static final int STEP = 7;

  private record Group(int from, int to, int depth) {}

  private final Column strings;
  private final RadixSort sort;

  private StringRanks(Column strings, RadixSort sort) {
    this.strings = strings;
    this.sort = sort;
  }

  /** Writes a 32-bit rank for each row. Where few strings differ, it sorts one row of each. */
  static void write(Column strings, int rows, Memory memory, long ranks) {
    int[] distinct = DistinctStrings.find(strings, rows, ranks).orElse(null);
    int sorted = distinct == null ? rows : distinct.length;
    try (RadixSort sort = new RadixSort(memory, sorted)) {
      if (distinct == null) {
        new StringRanks(strings, sort).rank(rows, (row, rank) -> put(ranks, row, rank));
        return;
      }
      for (int i = 0; i < sorted; i++) {
        put(sort.order(), i, distinct[i]);
      }
      int[] byNumber = new int[sorted];
      new StringRanks(strings, sort).rank(sorted, (row, rank) -> byNumber[get(ranks, row)] = rank);
      for (int row = 0; row < rows; row++) {
        put(ranks, row, byNumber[get(ranks, row)]);
      }
    }
  }

  /** A string's rank is the number of rows that sort before it. */
  private void rank(int rows, Sink ranks) {
    Deque<Group> tied = new ArrayDeque<>(List.of(new Group(0, rows, 0)));
    while (!tied.isEmpty()) {
      Group group = tied.pop();
      loadWords(group);
      sort.sort(group.from, group.to, Long.SIZE);
      int start = group.from;
      while (start < group.to) {
        int end = start + 1;
        while (end < group.to && word(end) == word(start)) {
          end++;
        }
        if (end - start > 1 && (word(start) & 0xff) > STEP) {
          tied.push(new Group(start, end, group.depth + STEP));
        } else {
          for (int i = start; i < end; i++) {
            ranks.accept(get(sort.order(), i), start);
          }
        }
        start = end;
      }
    }
  }

  /**
   * Makes each string's next sort word: seven bytes, and then how many remain, so that "a" sorts
   * before "a\0".
   */
  private void loadWords(Group group) {
    for (int i = group.from; i < group.to; i++) {
      int row = get(sort.order(), i);
      int remaining = strings.length(row) - group.depth;
      long mask = (1L << 8 * Math.min(remaining, STEP)) - 1;
      long bytes = MemoryUtil.getLong(strings.address(row) + group.depth) & mask;
      MemoryUtil.putLong(
          sort.words() + 8L * i, Long.reverseBytes(bytes) | Math.min(remaining, STEP + 1));
    }
  }

  private long word(int i) {
    return MemoryUtil.getLong(sort.words() + 8L * i);
  }

  private static int get(long integers, int i) {
    return MemoryUtil.getInt(integers + 4L * i);
  }

  private static void put(long integers, int i, int value) {
    MemoryUtil.putInt(integers + 4L * i, value);
  }

  private interface Sink {
    void accept(int row, int rank);
  }
}
