package io.gpuscan.spark.internal.vectors;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Some rows of another vector: those that a filter kept. Nothing is copied, and code that copies in
 * bulk looks through it to the base.
 */
final class SelectedVector extends ColumnVector {
  private final ColumnVector base;
  private final int[] rows;
  private final int count;
  private SelectedVector[] children = new SelectedVector[0];

  /**
   * The first {@code count} entries of the array are the kept rows of the base, in ascending order.
   */
  SelectedVector(ColumnVector base, int[] rows, int count) {
    super(base.dataType());
    this.base = base;
    this.rows = rows;
    this.count = count;
  }

  /** The vector that holds the values, behind any selection. Deferred values are loaded. */
  static ColumnVector baseOf(ColumnVector vector) {
    return DeferredVector.resolve(unselected(vector));
  }

  /** The base of a selected vector, or the vector itself if it is not one. */
  static ColumnVector unselected(ColumnVector vector) {
    return vector instanceof SelectedVector selected ? selected.base : vector;
  }

  /** The kept rows of a selected vector, or null if it is not one. */
  static int[] rowsOf(ColumnVector vector) {
    return vector instanceof SelectedVector selected ? selected.rows : null;
  }

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return base.hasNull() ? (int) IntStream.range(0, count).filter(this::isNullAt).count() : 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return base.isNullAt(rows[row]);
  }

  @Override
  public boolean getBoolean(int row) {
    return base.getBoolean(rows[row]);
  }

  @Override
  public byte getByte(int row) {
    return base.getByte(rows[row]);
  }

  @Override
  public short getShort(int row) {
    return base.getShort(rows[row]);
  }

  @Override
  public int getInt(int row) {
    return base.getInt(rows[row]);
  }

  @Override
  public long getLong(int row) {
    return base.getLong(rows[row]);
  }

  @Override
  public float getFloat(int row) {
    return base.getFloat(rows[row]);
  }

  @Override
  public double getDouble(int row) {
    return base.getDouble(rows[row]);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return base.getUTF8String(rows[row]);
  }

  @Override
  public byte[] getBinary(int row) {
    return base.getBinary(rows[row]);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return base.getArray(rows[row]);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return base.getMap(rows[row]);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return base.getDecimal(rows[row], precision, scale);
  }

  /** Caches each child, since Spark asks for a struct's field again for every row. */
  @Override
  public ColumnVector getChild(int ordinal) {
    if (ordinal >= children.length) {
      children = Arrays.copyOf(children, ordinal + 1);
    }
    if (children[ordinal] == null) {
      children[ordinal] = new SelectedVector(base.getChild(ordinal), rows, count);
    }
    return children[ordinal];
  }

  /** The base belongs to the operator that gave it. */
  @Override
  public void close() {}
}
