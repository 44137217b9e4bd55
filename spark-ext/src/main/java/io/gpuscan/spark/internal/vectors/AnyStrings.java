package io.gpuscan.spark.internal.vectors;

import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** The strings of a vector whose buffers we do not know, by its getters. */
record AnyStrings(ColumnVector vector, boolean binary) implements StringSource {
  @Override
  public int length(int row) {
    return get(row).numBytes();
  }

  @Override
  public void copy(VectorRange range, long target) {
    long at = target;
    for (int i = 0; i < range.values(); i++) {
      UTF8String value = get(range.rowOfValue(i));
      ValueWriter.copy(value.getBaseObject(), value.getBaseOffset(), at, value.numBytes());
      at += value.numBytes();
    }
  }

  private UTF8String get(int row) {
    return binary ? UTF8String.fromBytes(vector.getBinary(row)) : vector.getUTF8String(row);
  }
}
