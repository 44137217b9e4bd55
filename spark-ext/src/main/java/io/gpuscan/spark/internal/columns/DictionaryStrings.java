package io.gpuscan.spark.internal.columns;

import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.unsafe.Platform;

/**
 * The strings of Spark's encoded vectors. Decoding makes a copy, so it is done once for a batch.
 */
final class DictionaryStrings implements StringSource {
  /** By dictionary id. An entry counts only if its stamp is the current one. */
  private byte[][] entries = new byte[0][];

  private long[] stamps = new long[0];
  private long stamp;
  private WritableColumnVector vector;

  /** Starts on a batch. Spark does not say whether its dictionary is still the last one's. */
  StringSource open(WritableColumnVector encoded) {
    vector = encoded;
    stamp++;
    return this;
  }

  @Override
  public int length(int row) {
    return entry(row).length;
  }

  @Override
  public long copy(int from, int to, long target) {
    long at = target;
    for (int row = from; row < to; row++) {
      byte[] entry = entry(row);
      ValueWriter.copy(entry, Platform.BYTE_ARRAY_OFFSET, at, entry.length);
      at += entry.length;
    }
    return at;
  }

  private byte[] entry(int row) {
    int id = vector.getDictionaryIds().getDictId(row);
    if (id >= stamps.length) {
      stamps = Arrays.copyOf(stamps, Math.max(id + 1, 2 * stamps.length));
      entries = Arrays.copyOf(entries, stamps.length);
    }
    if (stamps[id] != stamp) {
      entries[id] = vector.getBinary(row);
      stamps[id] = stamp;
    }
    return entries[id];
  }
}
