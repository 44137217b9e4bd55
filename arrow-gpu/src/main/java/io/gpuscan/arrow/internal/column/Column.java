package io.gpuscan.arrow.internal.column;

import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * An array in Arrow's layout: in host memory, in engine memory, or paged. Its values can be read
 * and written only on the host, and nothing checks a row number. A paged column has no addresses.
 */
public final class Column implements AutoCloseable {
  private static final long SIGN = Long.MIN_VALUE;

  private final ColumnType type;
  private final int width;
  private final Region data;
  private final Region validity;
  private final Region offsets;
  private final boolean nullable;

  private Column(ColumnType type, Region data, Region validity, Region offsets) {
    this.type = type;
    this.width = type.width();
    this.data = data;
    this.validity = validity;
    this.offsets = offsets;
    this.nullable = validity != Region.ABSENT;
  }

  /** An uninitialised column. Only a BYTES column needs the total length of its values. */
  public static Column allocate(
      Memory memory, ColumnType type, long rows, boolean nullable, long valueBytes) {
    boolean variable = type == ColumnType.BYTES;
    List<Region> regions = new ArrayList<>();
    try {
      regions.add(new Region(memory.allocate(variable ? valueBytes : rows * type.width())));
      regions.add(nullable ? new Region(memory.allocate((rows + 7) / 8)) : Region.ABSENT);
      regions.add(variable ? new Region(memory.allocate(8 * rows + 8)) : Region.ABSENT);
    } catch (RuntimeException failure) {
      regions.forEach(Region::close);
      throw failure;
    }
    return new Column(type, regions.get(0), regions.get(1), regions.get(2));
  }

  /** A column that owns these buffers. The bitmap and the offsets may be null. */
  public static Column of(ColumnType type, Buffer data, Buffer validity, Buffer offsets) {
    return new Column(
        type,
        new Region(data),
        validity == null ? Region.ABSENT : new Region(validity),
        offsets == null ? Region.ABSENT : new Region(offsets));
  }

  /** A column of any length, whose rows start valid and zero. */
  static Column paged(Pager pager, ColumnType type, boolean nullable) {
    return new Column(
        type,
        new Region(pager.new Pages((byte) 0)),
        nullable ? new Region(pager.new Pages((byte) -1)) : Region.ABSENT,
        type == ColumnType.BYTES ? new Region(pager.new Pages((byte) 0)) : Region.ABSENT);
  }

  /** A view of the first rows, with no bitmap if none is NULL. Closing it frees nothing. */
  Column view(int rows, boolean hasNulls) {
    boolean variable = type == ColumnType.BYTES;
    return new Column(
        type,
        borrowed(data, variable ? offset(rows) : (long) rows * width),
        hasNulls ? borrowed(validity, (rows + 7L) / 8) : Region.ABSENT,
        variable ? borrowed(offsets, 8L * rows + 8) : Region.ABSENT);
  }

  /**
   * Prepares a column of results in host memory to be read by another window, and returns a view of
   * it. It zeroes the values of NULLs, as a {@link TableBuilder} would, and the view has a bitmap
   * only if there are any NULLs.
   */
  public Column asInput(int rows) {
    boolean hasNulls = false;
    for (long first = 0; nullable && first < rows; first += 64) {
      for (long bits = ~validityWord(first); bits != 0; bits &= bits - 1) {
        long row = first + Long.numberOfTrailingZeros(bits);
        hasNulls |= row < rows;
        if (row < rows && type != ColumnType.BYTES) {
          setBits(row, 0, 0);
        }
      }
    }
    return view(rows, hasNulls);
  }

  private static Region borrowed(Region region, long bytes) {
    return new Region(Buffer.borrowed(region.address(), bytes));
  }

  /** Queues a copy to an engine, whose stream then owns it. */
  public Column uploadTo(EngineStream stream) {
    UnaryOperator<Region> upload =
        host ->
            host == Region.ABSENT ? host : new Region(stream.upload(host.address(), host.size()));
    return new Column(type, upload.apply(data), upload.apply(validity), upload.apply(offsets));
  }

  /** Queues a copy to a column of the same shape. */
  void copyTo(Column target, EngineStream stream) {
    stream.copy(data.address(), target.data(), data.size());
    if (nullable) {
      stream.copy(validity.address(), target.validity(), validity.size());
    }
    if (type == ColumnType.BYTES) {
      stream.copy(offsets.address(), target.offsets(), offsets.size());
    }
  }

  /**
   * Appends the rows of a column in host memory to this paged column, which has {@code rowsSoFar}.
   */
  public void append(long rowsSoFar, Column from, long rows) {
    if (type == ColumnType.BYTES) {
      long start = offset(rowsSoFar);
      data.write(start, from.data(), from.offset(rows));
      for (long row = 1; row <= rows; row++) {
        setOffset(rowsSoFar + row, start + from.offset(row));
      }
    } else {
      data.write(rowsSoFar * width, from.data(), rows * width);
    }
    for (long row = 0; from.nullable && row < rows; row++) {
      if (!from.isValid(row)) {
        setNull(rowsSoFar + row);
      }
    }
  }

  /** The words of a {@code gs_column}. */
  public long[] struct() {
    return WindowLibrary.COLUMN.of(this);
  }

  public ColumnType type() {
    return type;
  }

  public Region values() {
    return data;
  }

  public long data() {
    return data.address();
  }

  public long dataBytes() {
    return data.size();
  }

  /** The room that a BYTES column has for its values, and zero for any other. */
  public long textBytes() {
    return type == ColumnType.BYTES ? data.size() : 0;
  }

  /** Zero if the column has no bitmap. */
  public long validity() {
    return validity.address();
  }

  /** Zero unless the type is BYTES. */
  public long offsets() {
    return offsets.address();
  }

  public long byteSize() {
    return data.size() + validity.size() + offsets.size();
  }

  public boolean isPaged() {
    return data.address() == 0;
  }

  public boolean isNullable() {
    return nullable;
  }

  /** Whether a loop may read the data as 64-bit integers, with no other check. */
  public boolean isPlainLongs() {
    return type == ColumnType.INT64 && !nullable && !isPaged();
  }

  public boolean isValid(long row) {
    return !nullable || (MemoryUtil.getByte(validity.forRead(row >>> 3)) >> (row & 7) & 1) != 0;
  }

  /**
   * The validity bits of 64 rows, from a row that is a multiple of 64. Bits past the last row are
   * undefined.
   */
  public long validityWord(long row) {
    return MemoryUtil.getLong(validity.forRead(row >>> 3));
  }

  /** Marks every row of a new column as valid. A paged column starts that way. */
  public void setAllValid(long rows) {
    if (nullable && !isPaged()) {
      MemoryUtil.setMemory(validity(), (rows + 7) / 8, (byte) -1);
    }
  }

  public void setNull(long row) {
    long at = validity.forWrite(row >>> 3);
    MemoryUtil.putByte(at, (byte) (MemoryUtil.getByte(at) & ~(1 << (row & 7))));
  }

  /** A value of an INT64 column. */
  public long word(long row) {
    return MemoryUtil.getLong(data.forRead(8 * row));
  }

  public void setWord(long row, long word) {
    MemoryUtil.putLong(data.forWrite(8 * row), word);
  }

  /** The stored bits of a fixed-width value, sign-extended; the low word of a 128-bit one. */
  public long bits(long row) {
    long at = data.forRead(row * width);
    if (width >= 8) {
      return MemoryUtil.getLong(at);
    }
    if (width == 4) {
      return MemoryUtil.getInt(at);
    }
    return width == 2 ? MemoryUtil.getShort(at) : MemoryUtil.getByte(at);
  }

  public long highBits(long row) {
    return width == 16 ? word(2 * row + 1) : bits(row) >> 63;
  }

  public void setBits(long row, long bits) {
    long at = data.forWrite(row * width);
    if (width >= 8) {
      MemoryUtil.putLong(at, bits);
    } else if (width == 4) {
      MemoryUtil.putInt(at, (int) bits);
    } else if (width == 2) {
      MemoryUtil.putShort(at, (short) bits);
    } else {
      MemoryUtil.putByte(at, (byte) bits);
    }
  }

  /** The high word counts only in a 128-bit column. */
  public void setBits(long row, long low, long high) {
    setBits(row, low);
    if (width == 16) {
      setWord(2 * row + 1, high);
    }
  }

  /** A floating value, or an integer of up to 64 bits, as a double. */
  public double real(long row) {
    long bits = bits(row);
    if (type == ColumnType.FLOAT64) {
      return longBitsToDouble(bits);
    }
    return type == ColumnType.FLOAT32 ? (double) Float.intBitsToFloat((int) bits) : (double) bits;
  }

  /**
   * A word whose unsigned order is Spark's order of the values. A 128-bit value sorts by {@link
   * #orderedHighBits} first.
   */
  public long orderedBits(long row) {
    if (type.isReal()) {
      return ordered(real(row));
    }
    return width == 16 ? bits(row) : bits(row) ^ SIGN;
  }

  /**
   * A word whose unsigned order is Spark's order of doubles: -0.0 equals 0.0, and all NaNs are
   * equal and above infinity.
   */
  public static long ordered(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ (bits >> 63 | SIGN);
  }

  public long orderedHighBits(long row) {
    return highBits(row) ^ SIGN;
  }

  public long offset(long row) {
    return MemoryUtil.getLong(offsets.forRead(8 * row));
  }

  public void setOffset(long row, long offset) {
    MemoryUtil.putLong(offsets.forWrite(8 * row), offset);
  }

  /** Where a value starts in {@link #values}. */
  public long start(long row) {
    return type == ColumnType.BYTES ? offset(row) : row * width;
  }

  /** Where a value is stored. */
  public long address(long row) {
    return data.address() + start(row);
  }

  /** How many bytes a value takes. */
  public int length(long row) {
    return type == ColumnType.BYTES ? (int) (offset(row + 1) - offset(row)) : width;
  }

  public byte[] bytes(long row) {
    byte[] bytes = new byte[length(row)];
    data.read(
        start(row),
        bytes.length,
        (from, at, part) -> MemoryUtil.copyFromMemory(from, bytes, at, part));
    return bytes;
  }

  @Override
  public void close() {
    data.close();
    validity.close();
    offsets.close();
  }
}
