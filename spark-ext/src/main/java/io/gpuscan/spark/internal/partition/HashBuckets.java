package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.columns.Int128s;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/** Assigns rows to buckets by the hash of their keys. */
public final class HashBuckets {
  private static final int SPARK_SEED = 42;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private HashBuckets() {}

  /**
   * The buckets that Spark's HashPartitioning gives, so that a join or a GROUP BY on the same keys
   * needs no shuffle of its own.
   */
  public static void assignAsSpark(Table table, List<SortKey> keys, int buckets, int[] bucketOf) {
    int rows = table.rows();
    Arrays.fill(bucketOf, 0, rows, SPARK_SEED);
    for (SortKey key : keys) {
      Column column = table.column(key.column());
      if (column.isPlainLongs()) {
        mixLongs(column.data(), rows, bucketOf);
      } else {
        mix(column, rows, bucketOf);
      }
    }
    for (int row = 0; row < rows; row++) {
      int remainder = bucketOf[row] % buckets;
      bucketOf[row] = remainder + (remainder >> 31 & buckets);
    }
  }

  /**
   * Buckets that no other operator relies on. Integers and strings take a cheaper hash than
   * Spark's.
   */
  public static void assign(Table table, List<SortKey> keys, int buckets, int[] bucketOf) {
    int rows = table.rows();
    if (buckets > 1 && keys.size() == 1 && table.column(keys.get(0).column()).isPlainLongs()) {
      assignLongs(table.column(keys.get(0).column()).data(), rows, buckets, bucketOf);
      return;
    }
    Arrays.fill(bucketOf, 0, rows, 0);
    if (buckets == 1) {
      return;
    }
    for (SortKey key : keys) {
      Column column = table.column(key.column());
      if (column.type() == ColumnType.INT64 || column.type() == ColumnType.INT32) {
        multiply(column, rows, bucketOf);
      } else if (column.type() == ColumnType.BYTES) {
        multiplyStrings(column, rows, bucketOf);
      } else {
        mix(column, rows, bucketOf);
      }
    }
    for (int row = 0; row < rows; row++) {
      bucketOf[row] = scale(bucketOf[row], buckets);
    }
  }

  /** The same buckets in one pass. Other stages of the same key may have NULLs, and must agree. */
  private static void assignLongs(long data, int rows, int buckets, int[] bucketOf) {
    for (int row = 0; row < rows; row++) {
      bucketOf[row] = scale(multiply(Platform.getLong(null, data + 8L * row), 0), buckets);
    }
  }

  private static int scale(int hash, int buckets) {
    return (int) (Integer.toUnsignedLong(hash) * buckets >>> 32);
  }

  private static void multiply(Column column, int rows, int[] hashes) {
    for (int row = 0; row < rows; row++) {
      if (column.isValid(row)) {
        hashes[row] = multiply(column.bits(row), hashes[row]);
      }
    }
  }

  /** A NULL is stored as an empty string, and may as well go where that does. */
  private static void multiplyStrings(Column column, int rows, int[] hashes) {
    long data = column.data();
    long offsets = column.offsets();
    long start = Platform.getLong(null, offsets);
    for (int row = 0; row < rows; row++) {
      long end = Platform.getLong(null, offsets + 8L * row + 8);
      hashes[row] = multiply(Bytes.hash(data + start, (int) (end - start)), hashes[row]);
      start = end;
    }
  }

  /** Two rounds, so that keys with a common stride still spread evenly. */
  private static int multiply(long value, int seed) {
    long mixed = (value + seed + 1) * GOLDEN_RATIO;
    return (int) ((mixed ^ mixed >>> 32) * GOLDEN_RATIO >>> 32);
  }

  private static void mixLongs(long data, int rows, int[] hashes) {
    for (int row = 0; row < rows; row++) {
      hashes[row] = Murmur3_x86_32.hashLong(Platform.getLong(null, data + 8L * row), hashes[row]);
    }
  }

  private static void mix(Column column, int rows, int[] hashes) {
    for (int row = 0; row < rows; row++) {
      if (column.isValid(row)) {
        hashes[row] = hash(column, row, hashes[row]);
      }
    }
  }

  /** Adding zero turns -0.0 into 0.0, and the conversions to bits give every NaN one pattern. */
  private static int hash(Column column, int row, int seed) {
    return switch (column.type()) {
      case INT8, INT16, INT32 -> Murmur3_x86_32.hashInt((int) column.bits(row), seed);
      case INT64 -> Murmur3_x86_32.hashLong(column.bits(row), seed);
      case FLOAT32 ->
          Murmur3_x86_32.hashInt(Float.floatToIntBits((float) column.real(row) + 0f), seed);
      case FLOAT64 -> Murmur3_x86_32.hashLong(Double.doubleToLongBits(column.real(row) + 0d), seed);
      case BYTES ->
          Murmur3_x86_32.hashUnsafeBytes(null, column.address(row), column.length(row), seed);
      case INT128 -> {
        byte[] bytes = Int128s.toBigInteger(column.bits(row), column.highBits(row)).toByteArray();
        yield Murmur3_x86_32.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, seed);
      }
    };
  }
}
