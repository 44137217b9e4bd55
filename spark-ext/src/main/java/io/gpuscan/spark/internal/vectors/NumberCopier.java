package io.gpuscan.spark.internal.vectors;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.TableBuilder;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;

/** Copies values of a fixed width from a vector into a column, with no object for each row. */
final class NumberCopier {
  private final TableBuilder table;
  private final int index;
  private final DataType type;
  private final Encoding encoding;
  private final long width;
  private final VectorRange range = new VectorRange();

  NumberCopier(TableBuilder table, int index, DataType type) {
    this.table = table;
    this.index = index;
    this.type = type;
    encoding = Encoding.of(type);
    width = encoding.columnType().width();
  }

  /** Copies a range of a batch's column to the rows that follow the table's. */
  void copy(ColumnVector column, int from, int count) {
    range.set(column, from, count);
    if (range.values() > 0) {
      copyValues(range.vector(), table.column(index).address(table.rows()));
    }
    for (int i = 0; i < range.nulls(); i++) {
      table.putNull(index, table.rows() + range.positionOfNull(i));
    }
  }

  /** It may write anything for a NULL. */
  private void copyValues(ColumnVector vector, long target) {
    boolean hasGaps = range.span() > range.size();
    CometColumn arrow = hasGaps ? null : CometColumn.of(vector, encoding);
    if (arrow != null) {
      arrow.copyValues(range.row(0), range.size(), width, target);
    } else if (vector instanceof BatchVector own && !hasGaps) {
      own.copyValues(range.row(0), range.size(), target);
    } else if (isSparks(vector)
        && isStoredAlike()
        && !((WritableColumnVector) vector).hasDictionary()) {
      copyArray(vector, target);
    } else {
      copyByGetter(vector, target);
    }
  }

  private static boolean isSparks(ColumnVector vector) {
    return vector instanceof OnHeapColumnVector || vector instanceof OffHeapColumnVector;
  }

  /** Whether Spark's vectors keep a value as the same 4 or 8 bytes that the table does. */
  private boolean isStoredAlike() {
    return (width == 4 || width == 8) && !DecimalType.is32BitDecimalType(type);
  }

  /** Spark hands out a range of plain values with one copy, which is faster than its getters. */
  private void copyArray(ColumnVector vector, long target) {
    int first = range.row(0);
    Object array =
        switch (encoding) {
          case INT -> vector.getInts(first, range.span());
          case FLOAT -> vector.getFloats(first, range.span());
          case DOUBLE -> vector.getDoubles(first, range.span());
          default -> vector.getLongs(first, range.span());
        };
    long start = width == 8 ? Platform.LONG_ARRAY_OFFSET : Platform.INT_ARRAY_OFFSET;
    if (range.span() == range.size()) {
      Platform.copyMemory(array, start, null, target, width * range.size());
    } else if (width == 8) {
      for (int at = 0; at < range.size(); at++) {
        Platform.putLong(
            null, target + 8L * at, Platform.getLong(array, start + 8L * (range.row(at) - first)));
      }
    } else {
      for (int at = 0; at < range.size(); at++) {
        Platform.putInt(
            null, target + 4L * at, Platform.getInt(array, start + 4L * (range.row(at) - first)));
      }
    }
  }

  /** Each common type has a loop of its own, so that the JVM can inline its getter. */
  private void copyByGetter(ColumnVector vector, long target) {
    switch (encoding) {
      case BOOLEAN -> copyBooleans(vector, target);
      case INT -> copyInts(vector, target);
      case LONG -> copyLongs(vector, target);
      case DOUBLE -> copyDoubles(vector, target);
      case BYTE -> copyBits(vector::getByte);
      case SHORT -> copyBits(vector::getShort);
      case FLOAT -> copyBits(row -> Float.floatToRawIntBits(vector.getFloat(row)));
      default -> copyDecimals(vector, target);
    }
  }

  /** Spark's vectors keep a decimal as an int, a long or bytes, by its precision. */
  private void copyDecimals(ColumnVector vector, long target) {
    boolean small = encoding == Encoding.SMALL_DECIMAL;
    if (isSparks(vector) && !small) {
      copyLargeDecimals(vector);
    } else if (isSparks(vector) && DecimalType.is32BitDecimalType(type)) {
      copyBits(vector::getInt);
    } else if (small && (isSparks(vector) || vector instanceof BatchVector)) {
      copyLongs(vector, target);
    } else if (vector instanceof BatchVector own) {
      for (int at = 0; at < range.size(); at++) {
        own.copyValues(range.row(at), 1, target + width * at);
      }
    } else {
      copyAsObjects(vector);
    }
  }

  private void copyLongs(ColumnVector vector, long target) {
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      Platform.putLong(null, target + 8L * at, vector.getLong(range.row(at)));
    }
  }

  private void copyDoubles(ColumnVector vector, long target) {
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      Platform.putDouble(null, target + 8L * at, vector.getDouble(range.row(at)));
    }
  }

  private void copyInts(ColumnVector vector, long target) {
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      Platform.putInt(null, target + 4L * at, vector.getInt(range.row(at)));
    }
  }

  private void copyBooleans(ColumnVector vector, long target) {
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      Platform.putByte(null, target + at, (byte) (vector.getBoolean(range.row(at)) ? 1 : 0));
    }
  }

  private void copyBits(IntToLongFunction bits) {
    Column column = table.column(index);
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      column.setBits(table.rows() + at, bits.applyAsLong(range.row(at)));
    }
  }

  /** The bytes are those of a two's complement number, with the highest first. */
  private void copyLargeDecimals(ColumnVector vector) {
    Column column = table.column(index);
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      byte[] digits = vector.getBinary(range.row(at));
      long high = digits[0] >> 7;
      long low = high;
      for (byte digit : digits) {
        high = high << 8 | low >>> 56;
        low = low << 8 | (digit & 0xFF);
      }
      column.setBits(table.rows() + at, low, high);
    }
  }

  private void copyAsObjects(ColumnVector vector) {
    ValueWriter writer = new ValueWriter(table, index, type);
    SpecializedGetters values = new ColumnarArray(vector, 0, range.row(0) + range.span());
    for (int at = 0; at < range.size(); at++) {
      writer.write(values, range.row(at), table.rows() + at);
    }
  }
}
