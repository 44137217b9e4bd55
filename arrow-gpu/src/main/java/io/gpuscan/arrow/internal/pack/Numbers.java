package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.shim.MemoryUtil;

/**
 * Where the numbers of a column come from, and how they are narrowed. The common kinds have loops
 * of their own.
 *
 * @param lengths whether the numbers are the differences of neighbouring offsets
 */
record Numbers(long address, int stride, boolean lengths, Narrowing narrowing) {
  /** The same numbers, narrowed for values from lowest to highest. The range may be empty. */
  Numbers between(long lowest, long highest) {
    return new Numbers(address, stride, lengths, Narrowing.between(lowest, highest));
  }

  /** The same numbers, narrowed to the range of the first {@code rows} values. */
  Numbers narrowed(int rows) {
    if (stride == 4) {
      return narrowedInts(rows);
    }
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    boolean words = areWords();
    for (int row = 0; row < rows; row++) {
      long value = words ? MemoryUtil.getLong(address + 8L * row) : read(row);
      lowest = value < lowest ? value : lowest;
      highest = value > highest ? value : highest;
    }
    return between(lowest, highest);
  }

  private Numbers narrowedInts(int rows) {
    int lowest = Integer.MAX_VALUE;
    int highest = Integer.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      int value = MemoryUtil.getInt(address + 4L * row);
      lowest = Math.min(lowest, value);
      highest = Math.max(highest, value);
    }
    return between(lowest, highest);
  }

  long read(int row) {
    long at = address + (long) stride * row;
    long word = MemoryUtil.getLong(at);
    if (lengths) {
      return MemoryUtil.getLong(at + 8) - word;
    }
    return stride >= 8 ? word : word << 64 - 8 * stride >> 64 - 8 * stride;
  }

  /** Whether the bytes to write are those of the column. */
  boolean areUnchanged() {
    return !lengths && narrowing.width() == stride && narrowing.base() == 0;
  }

  /**
   * Writes the rows {@code order[start]} to {@code order[end - 1]}, and returns the next address.
   */
  long copy(int[] order, int start, int end, long cursor) {
    if (lengths) {
      copyLengths(order, start, end, cursor);
    } else {
      copyWords(address, stride, narrowing.base(), narrowing.width(), order, start, end, cursor);
    }
    return cursor + (long) narrowing.width() * (end - start);
  }

  private boolean areWords() {
    return stride == 8 && !lengths;
  }

  private void copyLengths(int[] order, int start, int end, long cursor) {
    long offsets = address;
    long base = narrowing.base();
    int step = narrowing.width();
    long at = cursor;
    for (int i = start; i < end; i++, at += step) {
      long offset = offsets + 8L * order[i];
      long length = MemoryUtil.getLong(offset + 8) - MemoryUtil.getLong(offset);
      MemoryUtil.putLong(at, length - base);
    }
  }

  /**
   * Reads 8 bytes even for a narrower value. The extra bytes land above those that are kept, and
   * the next write covers them.
   */
  private static void copyWords(
      long source,
      long spacing,
      long base,
      int step,
      int[] order,
      int start,
      int end,
      long cursor) {
    long at = cursor;
    for (int i = start; i < end; i++, at += step) {
      MemoryUtil.putLong(at, MemoryUtil.getLong(source + spacing * order[i]) - base);
    }
  }
}
