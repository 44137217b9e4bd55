package io.gpuscan.spark.internal.pack;

import org.apache.spark.unsafe.Platform;

/**
 * Where the numbers of a column come from, and how they are narrowed. The common kinds have loops
 * of their own.
 *
 * @param lengths whether the numbers are the differences of neighbouring offsets
 */
record Numbers(long address, int stride, boolean lengths, long minimum, int width) {
  /** At their full width. */
  static Numbers of(long address, int stride, boolean lengths) {
    return new Numbers(address, stride, lengths, 0, Math.min(8, stride));
  }

  /** Narrowed to hold a range, which may be empty. */
  Numbers between(long lowest, long highest) {
    int bytes = lowest >= highest ? 0 : (71 - Long.numberOfLeadingZeros(highest - lowest)) / 8;
    return new Numbers(address, stride, lengths, bytes == 8 ? 0 : lowest, bytes);
  }

  /** Narrowed to hold the first rows. */
  Numbers narrowed(int rows) {
    if (stride == 4) {
      return narrowedInts(rows);
    }
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    boolean words = areWords();
    for (int row = 0; row < rows; row++) {
      long value = words ? Platform.getLong(null, address + 8L * row) : read(row);
      lowest = value < lowest ? value : lowest;
      highest = value > highest ? value : highest;
    }
    return between(lowest, highest);
  }

  private Numbers narrowedInts(int rows) {
    int lowest = Integer.MAX_VALUE;
    int highest = Integer.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      int value = Platform.getInt(null, address + 4L * row);
      lowest = Math.min(lowest, value);
      highest = Math.max(highest, value);
    }
    return between(lowest, highest);
  }

  long read(int row) {
    long at = address + (long) stride * row;
    long word = Platform.getLong(null, at);
    if (lengths) {
      return Platform.getLong(null, at + 8) - word;
    }
    return stride >= 8 ? word : word << 64 - 8 * stride >> 64 - 8 * stride;
  }

  /** Whether the bytes to write are those of the column. */
  boolean areUnchanged() {
    return !lengths && width == stride && minimum == 0;
  }

  /** Writes the rows that a range of an order names, and returns where they end. */
  long copy(int[] order, int start, int end, byte[] target, long cursor) {
    if (lengths) {
      copyLengths(order, start, end, target, cursor);
    } else {
      copyWords(address, stride, minimum, width, order, start, end, target, cursor);
    }
    return cursor + (long) width * (end - start);
  }

  private boolean areWords() {
    return stride == 8 && !lengths;
  }

  private void copyLengths(int[] order, int start, int end, byte[] target, long cursor) {
    long offsets = address;
    long base = minimum;
    int step = width;
    long at = cursor;
    for (int i = start; i < end; i++, at += step) {
      long offset = offsets + 8L * order[i];
      long length = Platform.getLong(null, offset + 8) - Platform.getLong(null, offset);
      Platform.putLong(target, at, length - base);
    }
  }

  /** A word takes in a narrow value's neighbours, but only above the bytes that are kept. */
  private static void copyWords(
      long source,
      long spacing,
      long base,
      int step,
      int[] order,
      int start,
      int end,
      byte[] target,
      long cursor) {
    long at = cursor;
    for (int i = start; i < end; i++, at += step) {
      Platform.putLong(target, at, Platform.getLong(null, source + spacing * order[i]) - base);
    }
  }
}
