package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.shim.MemoryUtil;

/** The strings of a column, measured for their buckets on the CPU. */
final class Strings {
  private final long data;
  private final long offsets;

  /** By bucket: the length of all the strings, and how many are not empty. */
  private final long[] bytes;

  private final int[] filled;

  private long prefixAddress;
  private int prefixBytes;
  private Numbers lengths;

  Strings(Column column, int rows, int[] bucketOf, int buckets) {
    data = column.data();
    offsets = column.offsets();
    bytes = new long[buckets];
    filled = new int[buckets];
    measure(rows, bucketOf);
    findPrefix(rows);
  }

  Numbers lengths() {
    return lengths;
  }

  PayloadLayout.Text text() {
    return new PayloadLayout.Text(prefixBytes, bytes, filled);
  }

  /** Writes the prefix of a bucket's strings, and returns where their tails go. */
  long copyPrefix(int bucket, long cursor) {
    int length = filled[bucket] == 0 ? 0 : prefixBytes;
    Bytes.append(prefixAddress, cursor, length);
    return cursor + length;
  }

  /**
   * Writes the tails of the rows {@code order[start]} to {@code order[end - 1]}, and returns the
   * next address.
   */
  long copyTails(int[] order, int start, int end, long cursor) {
    long tails = data + prefixBytes;
    long at = cursor;
    for (int i = start; i < end; i++) {
      long offset = offset(order[i]);
      // An empty string has no prefix, and no tail.
      int length = (int) Math.max(0, offset(order[i] + 1) - offset - prefixBytes);
      Bytes.append(length == 0 ? data : tails + offset, at, length);
      at += length;
    }
    return at;
  }

  private long offset(int row) {
    return MemoryUtil.getLong(offsets + 8L * row);
  }

  private void measure(int rows, int[] bucketOf) {
    int shortest = Integer.MAX_VALUE;
    int longest = 0;
    for (int row = 0; row < rows; row++) {
      int length = (int) (offset(row + 1) - offset(row));
      shortest = Math.min(shortest, length);
      longest = Math.max(longest, length);
      bytes[bucketOf[row]] += length;
      filled[bucketOf[row]] += -length >>> 31;
    }
    lengths = new Numbers(offsets, 8, true, Narrowing.between(shortest, longest));
  }

  private void findPrefix(int rows) {
    int first = 0;
    while (first < rows - 1 && offset(first + 1) == offset(first)) {
      first++;
    }
    long prefix = data + offset(first);
    int shared = (int) (offset(first + 1) - offset(first));
    for (int row = first + 1; row < rows && shared > 0; row++) {
      int length = (int) (offset(row + 1) - offset(row));
      if (length > 0) {
        // A branch that is seldom taken. Math.min would make each row wait for the one before.
        int own = Bytes.sharedPrefix(prefix, data + offset(row), Math.min(shared, length));
        if (own < shared) {
          shared = own;
        }
      }
    }
    prefixAddress = prefix;
    prefixBytes = shared;
  }
}
