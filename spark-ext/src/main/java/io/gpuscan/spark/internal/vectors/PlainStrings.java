package io.gpuscan.spark.internal.vectors;

import java.nio.ByteBuffer;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.unsafe.Platform;

/** The strings of one of Spark's vectors that has no dictionary. */
record PlainStrings(WritableColumnVector vector) implements OffsetStrings {
  @Override
  public int length(int row) {
    return vector.getArrayLength(row);
  }

  @Override
  public int offset(int row) {
    return vector.getArrayOffset(row);
  }

  @Override
  public void copyBytes(int start, int length, long target) {
    if (length > 0) {
      ByteBuffer bytes = vector.arrayData().getByteBuffer(start, length);
      long first = (long) Platform.BYTE_ARRAY_OFFSET + bytes.arrayOffset() + bytes.position();
      ValueWriter.copy(bytes.array(), first, target, length);
    }
  }
}
