package io.gpuscan.arrow.internal.sort;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putLong;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;

/** Reorders host columns. {@code order} is the address of {@code rows} 32-bit row numbers. */
record CpuGather(long order, int rows) {
  private static final int BLOCK_ROWS = 512;

  void gather(Column from, Column to) {
    if (from.type() == ColumnType.BYTES) {
      gatherBytes(from, to);
    } else if (from.type().width() == 8) {
      gatherWords(from.data(), to.data());
    } else if (from.type().width() == 4) {
      gatherInts(from.data(), to.data());
    } else {
      gatherBits(from, to);
    }
    if (from.isNullable()) {
      gatherValidity(from, to);
    }
  }

  private int row(int i) {
    return getInt(order + 4L * i);
  }

  private void gatherWords(long from, long to) {
    for (int i = 0; i < rows; i++) {
      putLong(to + 8L * i, getLong(from + 8L * row(i)));
    }
  }

  private void gatherInts(long from, long to) {
    for (int i = 0; i < rows; i++) {
      putInt(to + 4L * i, getInt(from + 4L * row(i)));
    }
  }

  private void gatherBits(Column from, Column to) {
    for (int i = 0; i < rows; i++) {
      to.setBits(i, from.bits(row(i)), from.highBits(row(i)));
    }
  }

  /**
   * Takes strings in blocks, and first locates all of a block and then copies it. In each short
   * loop no read depends on another, so the processor can wait for many cache misses at once.
   */
  private void gatherBytes(Column from, Column to) {
    long[] starts = new long[Math.min(rows, BLOCK_ROWS)];
    to.setOffset(0, 0);
    for (int first = 0; first < rows; first += BLOCK_ROWS) {
      int count = Math.min(BLOCK_ROWS, rows - first);
      long offsets = to.offsets() + 8L * first;
      findStrings(from.offsets(), first, count, starts, offsets);
      copyStrings(from.data(), starts, count, offsets, to.data());
    }
  }

  /**
   * Notes where a block's strings start, and writes their new offsets. The first is already there.
   */
  private void findStrings(long from, int first, int count, long[] starts, long offsets) {
    long end = getLong(offsets);
    for (int i = 0; i < count; i++) {
      long offset = from + 8L * row(first + i);
      starts[i] = getLong(offset);
      end += getLong(offset + 8) - starts[i];
      putLong(offsets + 8L * i + 8, end);
    }
  }

  private static void copyStrings(long from, long[] starts, int count, long offsets, long to) {
    long start = getLong(offsets);
    for (int i = 0; i < count; i++) {
      long end = getLong(offsets + 8L * i + 8);
      Bytes.append(from + starts[i], to + start, (int) (end - start));
      start = end;
    }
  }

  /** A word at a time and with no branch, since NULLs cannot be predicted. */
  private void gatherValidity(Column from, Column to) {
    long bitmap = from.validity();
    for (int first = 0; first < rows; first += 64) {
      long nulls = 0;
      for (int bit = 0, count = Math.min(64, rows - first); bit < count; bit++) {
        int row = row(first + bit);
        nulls |= (~getLong(bitmap + 8L * (row >>> 6)) >>> row & 1) << bit;
      }
      putLong(to.validity() + first / 8, ~nulls);
    }
  }
}
