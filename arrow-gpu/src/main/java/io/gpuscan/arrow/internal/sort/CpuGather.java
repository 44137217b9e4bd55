package io.gpuscan.arrow.internal.sort;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putLong;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;

/** Puts host columns in an order, which is the address of so many 32-bit row numbers. */
record CpuGather(long order, int rows) {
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

  private void gatherBytes(Column from, Column to) {
    long end = 0;
    to.setOffset(0, 0);
    for (int i = 0; i < rows; i++) {
      int length = from.length(row(i));
      Bytes.append(from.address(row(i)), to.data() + end, length);
      end += length;
      to.setOffset(i + 1, end);
    }
  }

  private void gatherValidity(Column from, Column to) {
    to.setAllValid(rows);
    for (int i = 0; i < rows; i++) {
      if (!from.isValid(row(i))) {
        to.setNull(i);
      }
    }
  }
}
