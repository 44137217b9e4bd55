package io.gpuscan.spark.internal.pack;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import org.apache.spark.unsafe.Platform;

/**
 * Some strings of a column, measured for their buckets. What all but the empty ones start with is
 * written once in each payload, since keys such as URLs and identifiers often differ only late.
 */
final class Strings {
  private final long data;
  private final long offsets;

  /** By bucket: the length of all the strings, and how many are not empty. */
  private final long[] bytes;

  private final int[] filled;

  private long prefixAddress;
  private int prefixBytes;
  private Numbers lengths;

  Strings(Column column, int from, int rows, int[] bucketOf, int buckets) {
    data = column.data();
    offsets = column.offsets() + 8L * from;
    bytes = new long[buckets];
    filled = new int[buckets];
    measure(rows, bucketOf);
    findPrefix(rows);
  }

  Numbers lengths() {
    return lengths;
  }

  /** The length of a bucket's strings when they are whole. */
  long bytes(int bucket) {
    return bytes[bucket];
  }

  /** What they take in a payload, after their lengths. */
  long packedBytes(int bucket) {
    return Payload.TEXT_HEADER_BYTES + prefixBytes(bucket) + tailBytes(bucket);
  }

  /** Writes what comes before the tails of a bucket's strings, and returns where those go. */
  long writeHeader(int bucket, byte[] target, long cursor) {
    Platform.putLong(target, cursor, bytes[bucket]);
    Platform.putInt(target, cursor + 8, prefixBytes(bucket));
    Platform.putInt(target, cursor + 12, (int) tailBytes(bucket));
    long prefix = cursor + Payload.TEXT_HEADER_BYTES;
    Platform.copyMemory(null, prefixAddress, target, prefix, prefixBytes(bucket));
    return prefix + prefixBytes(bucket);
  }

  /** Writes the tails of the rows that a range of an order names, and returns where they end. */
  long copyTails(int[] order, int start, int end, byte[] target, long cursor) {
    long tails = data + prefixBytes;
    long at = cursor;
    for (int i = start; i < end; i++) {
      long offset = offset(order[i]);
      long length = offset(order[i] + 1) - offset - prefixBytes;
      if (length > 64) {
        Platform.copyMemory(null, tails + offset, target, at, length);
      } else if (length > 0) {
        Platform.putLong(target, at, Platform.getLong(null, tails + offset));
        for (long word = 8; word < length; word += 8) {
          Platform.putLong(target, at + word, Platform.getLong(null, tails + offset + word));
        }
      } else {
        continue;
      }
      at += length;
    }
    return at;
  }

  private int prefixBytes(int bucket) {
    return filled[bucket] == 0 ? 0 : prefixBytes;
  }

  private long tailBytes(int bucket) {
    return bytes[bucket] - (long) filled[bucket] * prefixBytes;
  }

  private long offset(int row) {
    return Platform.getLong(null, offsets + 8L * row);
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
    lengths = Numbers.of(offsets, 8, true).between(shortest, longest);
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
        // As a branch, which is seldom taken, so that no row waits for the one before it.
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
