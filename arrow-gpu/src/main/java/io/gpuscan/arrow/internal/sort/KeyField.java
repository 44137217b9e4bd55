package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.shim.MemoryUtil;

/** One part of a sort key, as the bits {@code (ordered bits ^ flip) - base}, shifted into place. */
record KeyField(Column column, Part part, long flip, long base, int shift) {
  /** The order is that of {@code gs_key_part}. */
  enum Part {
    VALUE,
    HIGH_WORD,
    VALIDITY
  }

  KeyField(Column column, Part part, boolean flipped) {
    this(column, part, flipped ? -1 : 0, 0, 0);
  }

  KeyField placed(long newBase, int newShift) {
    return new KeyField(column, part, flip, newBase, newShift);
  }

  /** Whether a row has bits for this part. A NULL has them only for VALIDITY, so all NULLs tie. */
  boolean hasValue(int row) {
    return part == Part.VALIDITY || column.isValid(row);
  }

  long flippedBits(int row) {
    if (part == Part.VALUE) {
      return column.orderedBits(row) ^ flip;
    }
    return (part == Part.HIGH_WORD ? column.orderedHighBits(row) : column.isValid(row) ? 1 : 0)
        ^ flip;
  }

  /**
   * Writes the {@link #flippedBits} of some rows of a host column. The common types have loops of
   * their own.
   *
   * @param order the address of the 32-bit row numbers, or zero for the column's own order
   * @param absent what to write for a row with no value
   */
  void load(long order, int from, int count, long absent, long[] bits) {
    ColumnType type = part == Part.VALUE ? column.type() : null;
    if (type == ColumnType.INT64) {
      loadWords(column.data(), order, from, count, flip ^ Long.MIN_VALUE, bits);
    } else if (type == ColumnType.FLOAT64) {
      // Load first and convert afterwards, since a shorter loop overlaps more cache misses.
      loadWords(column.data(), order, from, count, 0, bits);
      orderDoubles(count, bits);
    } else if (type == ColumnType.INT32) {
      loadInts(column.data(), order, from, count, bits);
    } else {
      for (int i = 0; i < count; i++) {
        bits[i] = flippedBits(row(order, from + i));
      }
    }
    for (int i = 0; column.isNullable() && i < count; i++) {
      if (!hasValue(row(order, from + i))) {
        bits[i] = absent;
      }
    }
  }

  private static void loadWords(
      long data, long order, int from, int count, long flip, long[] bits) {
    if (order == 0) {
      for (int i = 0; i < count; i++) {
        bits[i] = MemoryUtil.getLong(data + 8L * from + 8L * i) ^ flip;
      }
    } else {
      for (int i = 0; i < count; i++) {
        bits[i] =
            MemoryUtil.getLong(data + 8L * MemoryUtil.getInt(order + 4L * from + 4L * i)) ^ flip;
      }
    }
  }

  private void orderDoubles(int count, long[] bits) {
    for (int i = 0; i < count; i++) {
      bits[i] = Column.ordered(Double.longBitsToDouble(bits[i])) ^ flip;
    }
  }

  private void loadInts(long data, long order, int from, int count, long[] bits) {
    long change = flip ^ Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      bits[i] = MemoryUtil.getInt(data + 4L * row(order, from + i)) ^ change;
    }
  }

  private static int row(long order, int i) {
    return order == 0 ? i : MemoryUtil.getInt(order + 4L * i);
  }
}
