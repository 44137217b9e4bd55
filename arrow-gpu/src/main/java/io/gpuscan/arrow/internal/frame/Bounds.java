package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.column.Column;

/** The frame of every row, as the positions from {@code lower} up to but not {@code upper}. */
public record Bounds(Runs keys, Side lower, Side upper, long rows) {
  /** A column of positions; or, with none, the row's own plus an offset, held within its key. */
  public record Side(Column positions, long offset) {
    public long at(long row, long keyStart, long keyEnd) {
      return positions != null
          ? positions.word(row)
          : Math.min(keyEnd, Math.max(keyStart, row + offset));
    }
  }
}
