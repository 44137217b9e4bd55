package io.gpuscan.spark.internal.rapids;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import org.apache.spark.unsafe.Platform;

/**
 * One of our host columns, as the buffers that cuDF expects. They differ from ours in that offsets
 * have 32 bits, and so have decimals of up to nine digits.
 *
 * @param width the bytes of one of cuDF's values; it does not count for strings
 */
record CudfColumn(Column source, int rows, int width) {
  /** cuDF copies a bitmap in blocks of this size. */
  private static final int BITMAP_BLOCK_BYTES = 64;

  boolean isText() {
    return source.type() == ColumnType.BYTES;
  }

  /** At least one, since cuDF reads a byte even of a column of empty strings. */
  long dataBytes() {
    return Math.max(1, usedDataBytes());
  }

  private long usedDataBytes() {
    return isText() ? source.offset(rows) : (long) width * rows;
  }

  void writeData(long target) {
    if (isText() || width == source.type().width()) {
      MemoryUtil.copyMemory(source.data(), target, usedDataBytes());
      return;
    }
    for (int row = 0; row < rows; row++) {
      Platform.putInt(null, target + 4L * row, (int) source.word(row));
    }
  }

  long offsetBytes() {
    return 4L * (rows + 1L);
  }

  void writeOffsets(long target) {
    for (int row = 0; row <= rows; row++) {
      Platform.putInt(null, target + 4L * row, Math.toIntExact(source.offset(row)));
    }
  }

  long nulls() {
    long nulls = 0;
    for (int first = 0; source.isNullable() && first < rows; first += Long.SIZE) {
      long wanted = rows - first < Long.SIZE ? (1L << rows - first) - 1 : -1;
      nulls += Long.bitCount(~source.validityWord(first) & wanted);
    }
    return nulls;
  }

  long bitmapBytes() {
    return (usedBitmapBytes() + BITMAP_BLOCK_BYTES - 1) & -BITMAP_BLOCK_BYTES;
  }

  private long usedBitmapBytes() {
    return (rows + 7L) / 8;
  }

  /** Only for a column that has NULLs. */
  void writeBitmap(long target) {
    Platform.setMemory(target, (byte) 0, bitmapBytes());
    MemoryUtil.copyMemory(source.validity(), target, usedBitmapBytes());
  }
}
