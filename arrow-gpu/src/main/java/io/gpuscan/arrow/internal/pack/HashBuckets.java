package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.RowHash;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.Arrays;
import java.util.List;

/** Assigns rows to buckets by the hash of their keys, on the CPU. */
final class HashBuckets {
  private static final int BLOCK_ROWS = 1024;

  private final long[] hashes = new long[BLOCK_ROWS];

  static void assignAsSpark(Table table, List<Integer> keys, int buckets, int[] bucketOf) {
    SparkHash.ofRows(table, keys, bucketOf);
    for (int row = 0, rows = table.rows(); row < rows; row++) {
      int remainder = bucketOf[row] % buckets;
      bucketOf[row] = remainder + (remainder >> 31 & buckets);
    }
  }

  /** The bucket that a {@link RowHash} falls in. */
  static int scale(long hash, int buckets) {
    return (int) ((hash >>> 32) * buckets >>> 32);
  }

  void assign(Table table, List<Integer> keys, int buckets, int[] bucketOf) {
    if (buckets == 1) {
      Arrays.fill(bucketOf, 0, table.rows(), 0);
    } else if (keys.size() == 1 && table.column(keys.get(0)).isPlainLongs()) {
      assignLongs(table.column(keys.get(0)).data(), table.rows(), buckets, bucketOf);
    } else {
      for (int from = 0; from < table.rows(); from += BLOCK_ROWS) {
        int rows = Math.min(BLOCK_ROWS, table.rows() - from);
        RowHash.ofRows(table, keys, from, rows, hashes);
        for (int i = 0; i < rows; i++) {
          bucketOf[from + i] = scale(hashes[i], buckets);
        }
      }
    }
  }

  /**
   * A fast path for one 64-bit key with no NULLs. It must give the same buckets as the general
   * path, which other tables of the same shuffle may take.
   */
  private static void assignLongs(long data, int rows, int buckets, int[] bucketOf) {
    for (int row = 0; row < rows; row++) {
      bucketOf[row] = scale(RowHash.ofInteger(MemoryUtil.getLong(data + 8L * row)), buckets);
    }
  }
}
