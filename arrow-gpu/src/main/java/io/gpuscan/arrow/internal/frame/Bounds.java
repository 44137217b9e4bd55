package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.column.Column;

/** The frame of every row, as the positions from {@code lower} up to but not {@code upper}. */
public record Bounds(Runs keys, Side lower, Side upper, long rows) {
  /**
   * One bound of every frame. It is either a column of positions or, if that is null, the row's own
   * position plus an offset, clamped to its key.
   */
  public record Side(Column positions, long offset) {
    public long at(long row, long keyStart, long keyEnd) {
      return positions != null
          ? positions.word(row)
          : Math.min(keyEnd, Math.max(keyStart, row + offset));
    }
  }
}
