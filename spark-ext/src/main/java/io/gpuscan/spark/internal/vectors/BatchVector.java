package io.gpuscan.spark.internal.vectors;

import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.Output;
import io.gpuscan.arrow.internal.function.ValueGather;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A few rows of one output column, for Spark to read. They are copied to the heap, because Spark
 * may read them on any thread, and even after the task has ended and its columns are freed.
 */
public final class BatchVector extends ColumnVector {
  /** The most text that the columns of a batch hold together, unless it has only one row. */
  private static final int BATCH_TEXT_BYTES = 8 << 20;

  private static final long BASE = Platform.LONG_ARRAY_OFFSET;

  private final Object producer;
  private final ColumnType stored;
  private final int maxTextBytes;
  private long[] values = new long[0];
  private boolean[] nulls = new boolean[0];
  private int nullCount;

  private byte[] text = new byte[0];

  /** Null unless the type is nested, and one that {@link #canShow}. */
  private final NestedType shape;

  private NestedVector nested;

  private BatchVector(DataType type, int maxTextBytes, Object producer) {
    super(type);
    this.producer = producer;
    stored = Encoding.of(type).columnType();
    this.maxTextBytes = maxTextBytes;
    shape = Encoding.of(type) == Encoding.OPAQUE ? NestedType.of(type).orElse(null) : null;
  }

  /**
   * Whether Spark can read values of a type from this vector. Other types come out only as bytes.
   */
  public static boolean canShow(DataType type) {
    return NestedType.of(type).isPresent();
  }

  /**
   * The vectors of one batch. Each keeps its text array between batches, so they split the limit.
   */
  public static BatchVector[] of(List<DataType> types, Object producer) {
    long texts =
        types.stream().filter(type -> Encoding.of(type).columnType() == ColumnType.BYTES).count();
    int share = (int) (BATCH_TEXT_BYTES / Math.max(2, texts));
    return types.stream()
        .map(type -> new BatchVector(type, share, producer))
        .toArray(BatchVector[]::new);
  }

  /**
   * The object that fills this vector. A window above finds it here, to ask for the whole column.
   */
  public Object producer() {
    return producer;
  }

  /** The most text that it takes at once, unless that is one value. */
  public int maxTextBytes() {
    return maxTextBytes;
  }

  /** How many of some rows to take at once. At least one. */
  public int rowsThatFit(Column source, long from, int most) {
    int rows = most;
    while (stored == ColumnType.BYTES
        && rows > 1
        && source.offset(from + rows) - source.offset(from) > maxTextBytes) {
      rows /= 2;
    }
    return rows;
  }

  /** Takes a copy of some rows of a column that is in host memory, or paged. */
  public void load(Column source, long from, int rows) {
    if (nulls.length < rows) {
      nulls = new boolean[rows];
      values = new long[rows * stored.width() / 8 + 1];
    } else if (nullCount > 0) {
      Arrays.fill(nulls, false);
    }
    nullCount = 0;
    if (text.length > maxTextBytes) {
      // Drop an oversized array. One long value may pass through many lag columns in turn, and they
      // must not all keep room for it.
      text = new byte[0];
    }
    copy(source, from, rows);
    if (shape != null) {
      nested = NestedVector.of(shape, text, values, rows);
    }
  }

  /** Takes a copy of the values at some rows' positions. The columns are on the host, or paged. */
  public void gather(Output picks, long from, int rows) {
    try (EngineStream cpu = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      load(new ValueGather(cpu, Workspace.in(cpu)).values(picks, from, rows), 0, rows);
    }
  }

  /** Shows values that are stored end to end on the heap, with no copy. None is NULL. */
  void show(byte[] stored, long[] offsets, int rows) {
    if (nulls.length < rows) {
      nulls = new boolean[rows];
    }
    text = stored;
    values = offsets;
    if (shape != null) {
      nested = NestedVector.of(shape, text, values, rows);
    }
  }

  /** Copies a range of fixed-width values to an address. The values of NULLs are undefined. */
  void copyValues(int from, int count, long target) {
    long width = stored.width();
    Platform.copyMemory(values, BASE + width * from, null, target, width * count);
  }

  /** The stored bytes of its strings or nested values. */
  StringSource strings() {
    return new OffsetStrings() {
      @Override
      public int length(int row) {
        return (int) (values[row + 1] - values[row]);
      }

      @Override
      public int offset(int row) {
        return (int) values[row];
      }

      @Override
      public void copyBytes(int start, int length, long target) {
        ValueWriter.copy(text, (long) Platform.BYTE_ARRAY_OFFSET + start, target, length);
      }
    };
  }

  private void copy(Column source, long from, int rows) {
    if (stored == ColumnType.BYTES) {
      long start = source.offset(from);
      for (int i = 1; i <= rows; i++) {
        values[i] = source.offset(from + i) - start;
      }
      copyText(source, start, (int) values[rows]);
    } else {
      source
          .values()
          .read(
              from * stored.width(),
              (long) rows * stored.width(),
              (address, at, bytes) -> Platform.copyMemory(null, address, values, BASE + at, bytes));
    }
    if (source.isNullable()) {
      copyNulls(source, from, rows);
    }
  }

  private void copyNulls(Column source, long from, int rows) {
    for (long first = from & -64; first < from + rows; first += 64) {
      for (long bits = ~source.validityWord(first); bits != 0; bits &= bits - 1) {
        long i = first + Long.numberOfTrailingZeros(bits) - from;
        if (i >= 0 && i < rows) {
          nulls[(int) i] = true;
          nullCount++;
        }
      }
    }
  }

  private void copyText(Column source, long start, int length) {
    if (text.length < length) {
      text = new byte[Math.max(length, Math.min(maxTextBytes, 2 * text.length))];
    }
    source
        .values()
        .read(
            start,
            length,
            (address, at, bytes) ->
                Platform.copyMemory(null, address, text, Platform.BYTE_ARRAY_OFFSET + at, bytes));
  }

  @Override
  public boolean hasNull() {
    return nullCount > 0;
  }

  @Override
  public int numNulls() {
    return nullCount;
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls[row];
  }

  @Override
  public boolean getBoolean(int row) {
    return getByte(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return Platform.getByte(values, BASE + row);
  }

  @Override
  public short getShort(int row) {
    return Platform.getShort(values, BASE + 2L * row);
  }

  @Override
  public int getInt(int row) {
    return Platform.getInt(values, BASE + 4L * row);
  }

  @Override
  public long getLong(int row) {
    return values[row];
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(getInt(row));
  }

  @Override
  public double getDouble(int row) {
    return longBitsToDouble(getLong(row));
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return Decimal.createUnsafe(getLong(row), precision, scale);
    }
    long low = values[2 * row];
    long high = values[2 * row + 1];
    return high == low >> 63
        ? Decimal.apply(low, precision, scale)
        : Decimal.apply(new BigDecimal(Int128s.toBigInteger(low, high), scale), precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return isNullAt(row)
        ? null
        : UTF8String.fromBytes(text, (int) values[row], (int) (values[row + 1] - values[row]));
  }

  @Override
  public byte[] getBinary(int row) {
    return isNullAt(row)
        ? null
        : Arrays.copyOfRange(text, (int) values[row], (int) values[row + 1]);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return nested.getArray(row);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return nested.getMap(row);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return nested.getChild(ordinal);
  }

  @Override
  public void close() {}
}
