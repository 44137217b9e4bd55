package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.RowHash;
import io.gpuscan.arrow.internal.column.Table;
import java.util.List;

/**
 * Adds up the hashes of each bucket's rows over some columns, on the CPU. The fingerprints that a
 * task receives add up to the same word however the rows were ordered or divided.
 */
final class Fingerprints {
  private static final int BLOCK_ROWS = 1024;

  private final List<Integer> columns;
  private final int buckets;
  private final long[] hashes = new long[BLOCK_ROWS];

  Fingerprints(List<Integer> columns, int buckets) {
    this.columns = columns;
    this.buckets = buckets;
  }

  /** The fingerprint of each bucket. With no columns they are all zero. */
  long[] of(Table table, int[] bucketOf) {
    long[] sums = new long[buckets];
    for (int from = 0; !columns.isEmpty() && from < table.rows(); from += BLOCK_ROWS) {
      int rows = Math.min(BLOCK_ROWS, table.rows() - from);
      RowHash.ofRows(table, columns, from, rows, hashes);
      add(bucketOf, from, rows, sums);
    }
    return sums;
  }

  private void add(int[] bucketOf, int from, int rows, long[] sums) {
    for (int i = 0; i < rows; i++) {
      sums[bucketOf[from + i]] += hashes[i];
    }
  }
}
