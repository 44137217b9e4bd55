package io.gpuscan.spark.internal.columns;

import java.nio.ByteBuffer;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.unsafe.Platform;

/** The strings of one of Spark's vectors that has no dictionary. */
record PlainStrings(WritableColumnVector vector) implements StringSource {
  @Override
  public int length(int row) {
    return vector.getArrayLength(row);
  }

  /** A reader appends its values end to end, so that there is usually one run. */
  @Override
  public long copy(int from, int to, long target) {
    long at = target;
    int start = 0;
    int end = 0;
    for (int row = from; row < to; row++) {
      int offset = vector.getArrayOffset(row);
      if (offset != end) {
        at = copyRun(start, end, at);
        start = offset;
      }
      end = offset + length(row);
    }
    return copyRun(start, end, at);
  }

  private long copyRun(int start, int end, long target) {
    if (end > start) {
      ByteBuffer bytes = vector.arrayData().getByteBuffer(start, end - start);
      long first = (long) Platform.BYTE_ARRAY_OFFSET + bytes.arrayOffset() + bytes.position();
      ValueWriter.copy(bytes.array(), first, target, end - start);
    }
    return target + end - start;
  }
}
