package io.gpuscan.arrow.internal.column;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;

import java.util.Arrays;
import java.util.List;

/**
 * Our hash of some columns of a row, for buckets, fingerprints and hash tables. Values that sort as
 * equal have equal hashes. It has a twin in {@code native/src/pack/hash.cuh}.
 */
public final class RowHash {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long NULL_WORD = 0xC2B2AE3D27D4EB4FL;

  private RowHash() {}

  public static long ofRow(Table table, List<Integer> columns, int row) {
    long hash = GOLDEN_RATIO;
    for (int index : columns) {
      hash = mix(hash ^ word(table.column(index), row));
    }
    return mix(hash);
  }

  /** Writes the hashes of a range of rows at the start of an array, a column at a time. */
  public static void ofRows(Table table, List<Integer> columns, int from, int rows, long[] hashes) {
    Arrays.fill(hashes, 0, rows, GOLDEN_RATIO);
    for (int index : columns) {
      absorb(table.column(index), from, rows, hashes);
    }
    for (int i = 0; i < rows; i++) {
      hashes[i] = mix(hashes[i]);
    }
  }

  /**
   * The hash of a row of one integer. Each step is reversible, so no two integers share a hash. The
   * second round of mixing spreads out integers that are evenly spaced.
   */
  public static long ofInteger(long value) {
    return mix(mix(GOLDEN_RATIO ^ value));
  }

  /** The hash of a row of one string. */
  public static long ofString(long address, int length) {
    return ofInteger(stringWord(address, length));
  }

  private static void absorb(Column column, int from, int rows, long[] hashes) {
    if (column.isPlainLongs()) {
      long data = column.address(from);
      for (int i = 0; i < rows; i++) {
        hashes[i] = mix(hashes[i] ^ getLong(data + 8L * i));
      }
    } else if (column.type() == ColumnType.FLOAT64 && !column.isNullable()) {
      long data = column.address(from);
      for (int i = 0; i < rows; i++) {
        hashes[i] =
            mix(hashes[i] ^ Column.ordered(Double.longBitsToDouble(getLong(data + 8L * i))));
      }
    } else if (column.type() == ColumnType.BYTES && !column.isNullable()) {
      absorbStrings(column.data(), column.offsets() + 8L * from, rows, hashes);
    } else {
      for (int i = 0; i < rows; i++) {
        hashes[i] = mix(hashes[i] ^ word(column, from + i));
      }
    }
  }

  private static void absorbStrings(long data, long offsets, int rows, long[] hashes) {
    long start = getLong(offsets);
    for (int i = 0; i < rows; i++) {
      long end = getLong(offsets + 8L * i + 8);
      hashes[i] = mix(hashes[i] ^ stringWord(data + start, (int) (end - start)));
      start = end;
    }
  }

  private static long word(Column column, int row) {
    if (!column.isValid(row)) {
      return NULL_WORD;
    }
    return switch (column.type()) {
      case INT8, INT16, INT32, INT64 -> column.bits(row);
      case INT128 -> column.bits(row) ^ mix(column.highBits(row));
      case FLOAT32, FLOAT64 -> column.orderedBits(row);
      case BYTES -> stringWord(column.address(row), column.length(row));
    };
  }

  /** Reads whole words, which the padding of every buffer allows. */
  private static long stringWord(long address, int length) {
    long hash = length;
    int whole = length & -8;
    for (int at = 0; at < whole; at += 8) {
      hash = mix(hash * 31 + getLong(address + at));
    }
    return mix(hash * 31 + (getLong(address + whole) & (1L << 8 * (length & 7)) - 1));
  }

  private static long mix(long word) {
    long product = word * GOLDEN_RATIO;
    return product ^ product >>> 32;
  }
}
