package io.gpuscan.spark.internal.vectors;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Shows the values inside Spark's unsafe rows and arrays as a column, without moving them. So a
 * field that nobody reads costs nothing.
 *
 * <p>Each value lies in a container, which is a row or an array. A container has a bit for each of
 * its NULLs, and then a slot for each value. The slot of a string or a nested value holds its
 * length, and where it starts within the container.
 */
abstract sealed class NestedVector extends ColumnVector {
  private static final long BASE = Platform.BYTE_ARRAY_OFFSET;

  private final NestedType shape;
  private final byte[] bytes;
  private final int rows;
  private NestedVector[] fields;

  private NestedVector(NestedType shape, byte[] bytes, int rows) {
    super(shape.type());
    this.shape = shape;
    this.bytes = bytes;
    this.rows = rows;
  }

  /** Values that are stored {@link Encoding#OPAQUE}, end to end. A NULL is empty. */
  static NestedVector of(NestedType shape, byte[] bytes, long[] offsets, int rows) {
    return new Stored(shape, bytes, offsets, rows);
  }

  /** Where the container of a row's value starts. */
  abstract int container(int row);

  /** Where the slot of a row's value is, counted from the start of its container. */
  abstract int slotInContainer(int row);

  /** Where a string or a nested value starts. */
  final int start(int row) {
    int container = container(row);
    return container + intAt(container + slotInContainer(row) + Integer.BYTES);
  }

  final boolean isBitSet(int bitmap, int bit) {
    return (bytes[bitmap + (bit >>> 3)] >> (bit & 7) & 1) != 0;
  }

  final int intAt(int place) {
    return Platform.getInt(bytes, BASE + place);
  }

  private int slot(int row) {
    return container(row) + slotInContainer(row);
  }

  private static int bitmapBytes(int bits) {
    return (bits + 63) / 64 * Long.BYTES;
  }

  @Override
  public final boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public final int numNulls() {
    int count = 0;
    for (int row = 0; row < rows; row++) {
      count += isNullAt(row) ? 1 : 0;
    }
    return count;
  }

  @Override
  public final boolean getBoolean(int row) {
    return getByte(row) != 0;
  }

  @Override
  public final byte getByte(int row) {
    return bytes[slot(row)];
  }

  @Override
  public final short getShort(int row) {
    return Platform.getShort(bytes, BASE + slot(row));
  }

  @Override
  public final int getInt(int row) {
    return intAt(slot(row));
  }

  @Override
  public final long getLong(int row) {
    return Platform.getLong(bytes, BASE + slot(row));
  }

  @Override
  public final float getFloat(int row) {
    return Platform.getFloat(bytes, BASE + slot(row));
  }

  @Override
  public final double getDouble(int row) {
    return Platform.getDouble(bytes, BASE + slot(row));
  }

  @Override
  public final Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    return precision <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(getLong(row), precision, scale)
        : Decimal.apply(
            new BigDecimal(new BigInteger(bytes, start(row), getInt(row)), scale),
            precision,
            scale);
  }

  @Override
  public final UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromBytes(bytes, start(row), getInt(row));
  }

  @Override
  public final byte[] getBinary(int row) {
    return isNullAt(row) ? null : Arrays.copyOfRange(bytes, start(row), start(row) + getInt(row));
  }

  @Override
  public final ColumnarArray getArray(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int array = start(row);
    return new ColumnarArray(elements(0, array), 0, intAt(array));
  }

  /** A map is the size of its array of keys, that array, and an array of values. */
  @Override
  public final ColumnarMap getMap(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int map = start(row);
    int keys = map + Long.BYTES;
    return new ColumnarMap(elements(0, keys), elements(1, keys + intAt(map)), 0, intAt(keys));
  }

  private NestedVector elements(int part, int array) {
    return new Elements(shape.parts().get(part), bytes, array, intAt(array));
  }

  @Override
  public final ColumnVector getChild(int ordinal) {
    if (fields == null) {
      fields = new NestedVector[shape.parts().size()];
      Arrays.setAll(fields, field -> new Field(this, field));
    }
    return fields[ordinal];
  }

  @Override
  public final void close() {}

  /** The only field of each of some rows. */
  private static final class Stored extends NestedVector {
    private final long[] offsets;

    Stored(NestedType shape, byte[] bytes, long[] offsets, int rows) {
      super(shape, bytes, rows);
      this.offsets = offsets;
    }

    @Override
    public boolean isNullAt(int row) {
      return offsets[row] == offsets[row + 1];
    }

    @Override
    int container(int row) {
      return (int) offsets[row];
    }

    @Override
    int slotInContainer(int row) {
      return Long.BYTES;
    }
  }

  /** One field of a column of structs. */
  private static final class Field extends NestedVector {
    private final NestedVector structs;
    private final int ordinal;
    private final int slot;

    Field(NestedVector structs, int ordinal) {
      super(structs.shape.parts().get(ordinal), structs.bytes, structs.rows);
      this.structs = structs;
      this.ordinal = ordinal;
      slot = bitmapBytes(structs.shape.parts().size()) + Long.BYTES * ordinal;
    }

    @Override
    public boolean isNullAt(int row) {
      return structs.isNullAt(row) || isBitSet(structs.start(row), ordinal);
    }

    @Override
    int container(int row) {
      return structs.start(row);
    }

    @Override
    int slotInContainer(int row) {
      return slot;
    }
  }

  /** The elements of one array, which starts with their number. */
  private static final class Elements extends NestedVector {
    private final int array;
    private final int firstSlot;
    private final int slotBytes;

    Elements(NestedType shape, byte[] bytes, int array, int length) {
      super(shape, bytes, length);
      this.array = array;
      firstSlot = Long.BYTES + bitmapBytes(length);
      slotBytes = shape.elementBytes();
    }

    @Override
    public boolean isNullAt(int row) {
      return isBitSet(array + Long.BYTES, row);
    }

    @Override
    int container(int row) {
      return array;
    }

    @Override
    int slotInContainer(int row) {
      return firstSlot + slotBytes * row;
    }
  }
}
