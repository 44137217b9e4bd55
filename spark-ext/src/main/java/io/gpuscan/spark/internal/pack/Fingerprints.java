package io.gpuscan.spark.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.Platform;

/**
 * Stamps payloads with the sum of their rows' hashes, over some columns. The stamps that a task
 * receives add up to the same word however the rows were ordered or divided.
 */
public final class Fingerprints {
  private static final int BLOCK_ROWS = 1024;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long NULL_WORD = 0xC2B2AE3D27D4EB4FL;

  private final int[] columns;
  private final long[] hashes = new long[BLOCK_ROWS];
  private final long[] sums;

  public Fingerprints(BitSet hashed, int buckets) {
    columns = hashed.stream().toArray();
    sums = new long[buckets];
  }

  /** The payloads are those that the table was packed to. */
  public void stamp(Table table, int[] bucketOf, List<Packer.Packed> payloads) {
    Arrays.fill(sums, 0);
    for (int from = 0; from < table.rows(); from += BLOCK_ROWS) {
      int rows = Math.min(BLOCK_ROWS, table.rows() - from);
      Arrays.fill(hashes, GOLDEN_RATIO);
      for (int index : columns) {
        absorb(table.column(index), from, rows);
      }
      add(bucketOf, from, rows);
    }
    payloads.forEach(packed -> packed.payload().setFingerprint(sums[packed.bucket()]));
  }

  private void absorb(Column column, int from, int rows) {
    if (column.type() != ColumnType.BYTES && column.type().width() == 8 && !column.isNullable()) {
      long address = column.address(from);
      for (int i = 0; i < rows; i++) {
        hashes[i] = mix(hashes[i] ^ Platform.getLong(null, address + 8L * i));
      }
    } else {
      for (int i = 0; i < rows; i++) {
        hashes[i] = mix(hashes[i] ^ word(column, from + i));
      }
    }
  }

  private static long word(Column column, int row) {
    if (!column.isValid(row)) {
      return NULL_WORD;
    }
    return column.type() == ColumnType.BYTES || column.type() == ColumnType.INT128
        ? XXH64.hashUnsafeBytes(null, column.address(row), column.length(row), 0)
        : column.bits(row);
  }

  private void add(int[] bucketOf, int from, int rows) {
    for (int i = 0; i < rows; i++) {
      sums[bucketOf[from + i]] += mix(hashes[i]);
    }
  }

  private static long mix(long word) {
    long product = word * GOLDEN_RATIO;
    return product ^ product >>> 32;
  }
}
