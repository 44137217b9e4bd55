package io.gpuscan.spark.internal.vectors;

import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A vector whose rows are copied only if something reads them. It points into an operator's memory
 * until then, so the copying must happen under that operator's guard.
 */
public sealed class DeferredVector extends ColumnVector permits DecodedVector {
  private final BatchVector vector;
  private Runnable load;

  /**
   * @param load fills the vector, and is run on the first read
   */
  public DeferredVector(BatchVector vector, Runnable load) {
    super(vector.dataType());
    this.vector = vector;
    this.load = load;
  }

  /**
   * Loads a vector if it is deferred. Call it before a loop over the values: if the loading is
   * inside the loop, the JVM takes so long to compile it that a short stage runs several times
   * slower.
   */
  public static ColumnVector resolve(ColumnVector vector) {
    return vector instanceof DeferredVector deferred ? deferred.loaded() : vector;
  }

  /** The vector with its values copied. From then on, any thread may read it. */
  public BatchVector loaded() {
    if (load != null) {
      load.run();
      load = null;
    }
    return vector;
  }

  @Override
  public boolean hasNull() {
    return loaded().hasNull();
  }

  @Override
  public int numNulls() {
    return loaded().numNulls();
  }

  @Override
  public boolean isNullAt(int row) {
    return loaded().isNullAt(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return loaded().getBoolean(row);
  }

  @Override
  public byte getByte(int row) {
    return loaded().getByte(row);
  }

  @Override
  public short getShort(int row) {
    return loaded().getShort(row);
  }

  @Override
  public int getInt(int row) {
    return loaded().getInt(row);
  }

  @Override
  public long getLong(int row) {
    return loaded().getLong(row);
  }

  @Override
  public float getFloat(int row) {
    return loaded().getFloat(row);
  }

  @Override
  public double getDouble(int row) {
    return loaded().getDouble(row);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return loaded().getUTF8String(row);
  }

  @Override
  public byte[] getBinary(int row) {
    return loaded().getBinary(row);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return loaded().getArray(row);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return loaded().getMap(row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return loaded().getDecimal(row, precision, scale);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return loaded().getChild(ordinal);
  }

  @Override
  public void close() {}
}
