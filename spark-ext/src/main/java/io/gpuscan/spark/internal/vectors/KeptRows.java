package io.gpuscan.spark.internal.vectors;

import java.util.List;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * What a {@link RowLoop} makes of a batch: the rows that it kept, and the values that it computed
 * for them. Generated code calls the public methods.
 */
public final class KeptRows {
  /** An expression may make long strings of short ones, so a loop pauses after this much text. */
  private static final long MAX_TEXT_BYTES = 8 << 20;

  private final OnHeapColumnVector[] computed;
  private int[] rows = new int[0];
  private int count;
  private long textBytes;

  KeptRows(List<DataType> types) {
    computed =
        types.stream()
            .map(type -> new OnHeapColumnVector(1, type))
            .toArray(OnHeapColumnVector[]::new);
  }

  /** Forgets the rows so far, and makes room for this many. */
  void reset(int room) {
    if (rows.length < room) {
      rows = new int[room];
    }
    for (OnHeapColumnVector vector : computed) {
      vector.reset();
      vector.reserve(room);
    }
    count = 0;
    textBytes = 0;
  }

  int count() {
    return count;
  }

  /** The kept rows of one of the batch's columns. */
  ColumnVector select(ColumnVector column) {
    return new SelectedVector(column, rows, count);
  }

  /** Keeps a row of the batch, and returns the position at which to put its computed values. */
  public int keep(int row) {
    rows[count] = row;
    return count++;
  }

  public boolean isFull() {
    return textBytes >= MAX_TEXT_BYTES;
  }

  public OnHeapColumnVector computed(int column) {
    return computed[column];
  }

  /** A value that does not fit its type is NULL, as it is in one of Spark's rows. */
  public void put(int column, int position, Decimal value) {
    DecimalType type = (DecimalType) computed[column].dataType();
    if (value != null && value.changePrecision(type.precision(), type.scale())) {
      computed[column].putDecimal(position, value, type.precision());
    } else {
      computed[column].putNull(position);
    }
  }

  public void put(int column, int position, UTF8String value) {
    put(column, position, value.getBytes());
  }

  public void put(int column, int position, byte[] value) {
    computed[column].putByteArray(position, value);
    textBytes += value.length;
  }
}
