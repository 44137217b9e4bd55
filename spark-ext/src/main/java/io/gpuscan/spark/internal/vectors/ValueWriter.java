package io.gpuscan.spark.internal.vectors;

import static java.lang.Double.doubleToRawLongBits;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.sql.internal.interop.Errors;
import java.math.BigInteger;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Writes Spark's values into one column of a table. */
final class ValueWriter {
  /** The longest string, binary or nested value. */
  static final int MAX_VALUE_BYTES = 1 << 30;

  private final TableBuilder table;
  private final int index;
  private final DataType type;
  private final Encoding encoding;

  ValueWriter(TableBuilder table, int index, DataType type) {
    this.table = table;
    this.index = index;
    this.type = type;
    this.encoding = Encoding.of(type);
  }

  /** An opaque value must be the only field of an {@link UnsafeRow}. */
  void write(SpecializedGetters source, int at, int row) {
    if (source.isNullAt(at)) {
      table.putNull(index, row);
      return;
    }
    Column column = table.column(index);
    switch (encoding) {
      case BOOLEAN -> column.setBits(row, source.getBoolean(at) ? 1 : 0);
      case BYTE -> column.setBits(row, source.getByte(at));
      case SHORT -> column.setBits(row, source.getShort(at));
      case INT -> column.setBits(row, source.getInt(at));
      case LONG -> column.setBits(row, source.getLong(at));
      case FLOAT -> column.setBits(row, Float.floatToRawIntBits(source.getFloat(at)));
      case DOUBLE -> column.setBits(row, doubleToRawLongBits(source.getDouble(at)));
      case SMALL_DECIMAL -> column.setBits(row, decimal(source, at).toUnscaledLong());
      case LARGE_DECIMAL -> {
        BigInteger unscaled = decimal(source, at).toJavaBigDecimal().unscaledValue();
        column.setBits(row, unscaled.longValue(), unscaled.shiftRight(64).longValue());
      }
      case STRING -> writeString(source.getUTF8String(at), row);
      case BINARY -> writeString(UTF8String.fromBytes(source.getBinary(at)), row);
      case OPAQUE -> {
        UnsafeRow whole = (UnsafeRow) source;
        writeBytes(whole.getBaseObject(), whole.getBaseOffset(), whole.getSizeInBytes(), row);
      }
    }
  }

  private Decimal decimal(SpecializedGetters source, int at) {
    DecimalType decimal = (DecimalType) type;
    return source.getDecimal(at, decimal.precision(), decimal.scale());
  }

  private void writeString(UTF8String value, int row) {
    writeBytes(value.getBaseObject(), value.getBaseOffset(), value.numBytes(), row);
  }

  private void writeBytes(Object base, long offset, int length, int row) {
    checkLength(type, length);
    copy(base, offset, table.putString(index, row, length), length);
  }

  static void checkLength(DataType type, int length) {
    if (length > MAX_VALUE_BYTES) {
      throw Errors.badData(
          "A %s value of %d bytes is over the limit of 1 GiB. Set spark.gpuscan.enabled=false for this query."
              .formatted(type.sql(), length));
    }
  }

  /**
   * Copies a string, by hand if it is short, which is faster than a call. It never reads past the
   * end, since Spark's memory has no padding.
   */
  static void copy(Object base, long offset, long target, int length) {
    if (length > 64) {
      Platform.copyMemory(base, offset, null, target, length);
    } else if (length >= 8) {
      for (int at = 0; at < length - 8; at += 8) {
        Platform.putLong(null, target + at, Platform.getLong(base, offset + at));
      }
      Platform.putLong(null, target + length - 8, Platform.getLong(base, offset + length - 8));
    } else {
      for (int at = 0; at < length; at++) {
        Platform.putByte(null, target + at, Platform.getByte(base, offset + at));
      }
    }
  }
}
