package io.gpuscan.spark.internal.columns;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.TableBuilder;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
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
  private ColumnVector vector;

  /** The rows of the vector that a filter kept, or null for all. */
  private int[] rows;

  private boolean hasNulls;

  NumberCopier(TableBuilder table, int index, DataType type) {
    this.table = table;
    this.index = index;
    this.type = type;
    this.encoding = Encoding.of(type);
  }

  /** Copies a range of a vector to the rows that follow the table's. */
  void copy(ColumnVector column, int from, int count) {
    vector = SelectedVector.baseOf(column);
    rows = SelectedVector.rowsOf(column);
    hasNulls = vector.hasNull();
    long target = table.column(index).address(table.rows());
    CometColumn arrow = rows == null ? CometColumn.of(vector, encoding) : null;
    if (arrow != null) {
      arrow.copyValues(from, count, table, index, table.rows());
    } else if (vector instanceof BatchVector own
        && (rows == null || encoding == Encoding.LARGE_DECIMAL)) {
      copyRuns(own, from, count);
    } else {
      copyValues(from, count, target);
    }
  }

  /** Each kind has a loop of its own, so that the JVM can inline its getter. */
  private void copyValues(int from, int count, long target) {
    boolean sparks = vector instanceof WritableColumnVector;
    switch (encoding) {
      case BOOLEAN -> copyBooleans(from, count, target);
      case INT -> copyInts(from, count, target);
      case LONG -> copyLongs(from, count, target);
      case DOUBLE -> copyDoubles(from, count, target);
      case BYTE -> copyBits(from, count, vector::getByte);
      case SHORT -> copyBits(from, count, vector::getShort);
      case FLOAT -> copyBits(from, count, row -> Float.floatToRawIntBits(vector.getFloat(row)));
      default -> {
        // Spark's vectors keep a decimal as an int, a long or bytes, by its precision.
        if (sparks && encoding == Encoding.LARGE_DECIMAL) {
          copyLargeDecimals(from, count);
        } else if (sparks && DecimalType.is32BitDecimalType(type)) {
          copyBits(from, count, vector::getInt);
        } else if (sparks || vector instanceof BatchVector) {
          copyLongs(from, count, target);
        } else {
          copyOneByOne(from, count);
        }
      }
    }
  }

  private int row(int position) {
    return rows == null ? position : rows[position];
  }

  private void copyLongs(int from, int count, long target) {
    for (int i = 0; i < count; i++) {
      int row = row(from + i);
      if (hasNulls && vector.isNullAt(row)) {
        table.putNull(index, table.rows() + i);
      } else {
        Platform.putLong(null, target + 8L * i, vector.getLong(row));
      }
    }
  }

  private void copyDoubles(int from, int count, long target) {
    for (int i = 0; i < count; i++) {
      int row = row(from + i);
      if (hasNulls && vector.isNullAt(row)) {
        table.putNull(index, table.rows() + i);
      } else {
        Platform.putDouble(null, target + 8L * i, vector.getDouble(row));
      }
    }
  }

  private void copyInts(int from, int count, long target) {
    for (int i = 0; i < count; i++) {
      int row = row(from + i);
      if (hasNulls && vector.isNullAt(row)) {
        table.putNull(index, table.rows() + i);
      } else {
        Platform.putInt(null, target + 4L * i, vector.getInt(row));
      }
    }
  }

  private void copyBooleans(int from, int count, long target) {
    for (int i = 0; i < count; i++) {
      int row = row(from + i);
      if (hasNulls && vector.isNullAt(row)) {
        table.putNull(index, table.rows() + i);
      } else {
        Platform.putByte(null, target + i, (byte) (vector.getBoolean(row) ? 1 : 0));
      }
    }
  }

  private void copyBits(int from, int count, IntToLongFunction bits) {
    Column column = table.column(index);
    for (int i = 0; i < count; i++) {
      int row = row(from + i);
      if (hasNulls && vector.isNullAt(row)) {
        table.putNull(index, table.rows() + i);
      } else {
        column.setBits(table.rows() + i, bits.applyAsLong(row));
      }
    }
  }

  /** The bytes are those of a two's complement number, with the highest first. */
  private void copyLargeDecimals(int from, int count) {
    Column column = table.column(index);
    for (int i = 0; i < count; i++) {
      int row = row(from + i);
      if (hasNulls && vector.isNullAt(row)) {
        table.putNull(index, table.rows() + i);
        continue;
      }
      byte[] digits = vector.getBinary(row);
      long high = digits[0] >> 7;
      long low = high;
      for (byte digit : digits) {
        high = high << 8 | low >>> 56;
        low = low << 8 | (digit & 0xFF);
      }
      column.setBits(table.rows() + i, low, high);
    }
  }

  /** An earlier window's values are already laid out as the table's are. */
  private void copyRuns(BatchVector own, int from, int count) {
    for (int i = 0; i < count; ) {
      int length = SelectedVector.runLength(rows, from + i, from + count);
      own.copyValues(row(from + i), length, table.column(index).address(table.rows() + i));
      i += length;
    }
    for (int i = 0; hasNulls && i < count; i++) {
      if (own.isNullAt(row(from + i))) {
        table.putNull(index, table.rows() + i);
      }
    }
  }

  private void copyOneByOne(int from, int count) {
    ValueWriter writer = new ValueWriter(table, index, type);
    SpecializedGetters values = new ColumnarArray(vector, 0, Integer.MAX_VALUE);
    for (int i = 0; i < count; i++) {
      writer.write(values, row(from + i), table.rows() + i);
    }
  }
}
