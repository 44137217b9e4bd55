package io.gpuscan.arrow.internal.frame;

import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.SortedRows;
import java.io.Serializable;

/** A value of the order key, or of a RANGE bound, that compares as the window sorts. */
public final class Point implements Comparable<Point>, Serializable {
  private final SortKey key;

  /**
   * Zero for a value. For a NULL it is -1 or 1, so that the NULL sorts before or after all values.
   */
  private int band;

  private long high;
  private long low;
  private boolean overflowed;

  public Point(SortKey key) {
    this.key = key;
  }

  public Point setValue(Column column, long row) {
    overflowed = false;
    if (!column.isValid(row)) {
      band = key.nullsFirst() ? -1 : 1;
      high = 0;
      low = 0;
      return this;
    }
    return set(
        column.type() == ColumnType.INT128 ? column.highBits(row) : 0, column.orderedBits(row));
  }

  /** The value that a bound has at a row. */
  public Point setBound(Bound.Range bound, SortedRows sorted, Column order, long row) {
    if (!(bound instanceof Bound.Shifted shift)) {
      return setValue(sorted.column(((Bound.Computed) bound).column()), row);
    }
    if (!order.isValid(row)) {
      return setValue(order, row);
    }
    overflowed = false;
    ColumnType type = order.type();
    if (type.isReal()) {
      double offset = longBitsToDouble(shift.low());
      double value = order.real(row);
      return set(
          0,
          Column.ordered(
              type == ColumnType.FLOAT32 ? (float) value + (float) offset : value + offset));
    }
    long value = order.bits(row);
    long sum = value + shift.low();
    if (type == ColumnType.INT128) {
      long top = order.highBits(row);
      long topSum = top + shift.high() + (Long.compareUnsigned(sum, value) < 0 ? 1 : 0);
      boolean beyond = ((top ^ topSum) & (shift.high() ^ topSum)) < 0;
      return beyond ? set(Long.MAX_VALUE ^ top >> 63, ~top >> 63) : set(topSum, sum);
    }
    int unused = 64 - 8 * type.width();
    long wrapped = sum << unused >> unused;
    overflowed = shift.checked() && ((value ^ wrapped) & (shift.low() ^ wrapped)) < 0;
    return set(0, wrapped ^ Long.MIN_VALUE);
  }

  /** Whether the bound's checked sum left its type. */
  public boolean overflowed() {
    return overflowed;
  }

  public Point copy() {
    Point copy = new Point(key);
    copy.band = band;
    copy.high = high;
    copy.low = low;
    return copy;
  }

  @Override
  public int compareTo(Point other) {
    if (band != other.band) {
      return Integer.compare(band, other.band);
    }
    return high != other.high
        ? Long.compare(high, other.high)
        : Long.compareUnsigned(low, other.low);
  }

  private Point set(long signedHigh, long unsignedLow) {
    long flip = key.descending() ? -1 : 0;
    band = 0;
    high = signedHigh ^ flip;
    low = unsignedLow ^ flip;
    return this;
  }
}
