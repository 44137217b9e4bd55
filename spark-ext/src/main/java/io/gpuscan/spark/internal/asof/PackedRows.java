package io.gpuscan.spark.internal.asof;

import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/**
 * Rows side by side in one array, so that reading one misses the cache once and not for each
 * object.
 */
final class PackedRows {
  private final long[] words;
  private int used;

  /** It has room for these rows. */
  PackedRows(Stream<UnsafeRow> rows) {
    words =
        new long
            [Math.toIntExact(rows.mapToLong(row -> 1 + row.getSizeInBytes() / Long.BYTES).sum())];
  }

  /** Returns the row's address, where its size comes first. */
  int add(UnsafeRow row) {
    int address = used;
    words[address] = row.getSizeInBytes();
    row.writeToMemory(words, offset(address));
    used += 1 + row.getSizeInBytes() / Long.BYTES;
    return address;
  }

  boolean holds(int address, UnsafeRow row) {
    return words[address] == row.getSizeInBytes()
        && ByteArrayMethods.arrayEquals(
            words, offset(address), row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes());
  }

  UnsafeRow get(int address, int fields) {
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(words, offset(address), (int) words[address]);
    return row;
  }

  private static long offset(int address) {
    return Platform.LONG_ARRAY_OFFSET + (address + 1L) * Long.BYTES;
  }
}
