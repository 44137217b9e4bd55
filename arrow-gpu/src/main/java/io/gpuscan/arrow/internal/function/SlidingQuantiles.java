package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.sort.ValueOrder;
import java.util.List;

/**
 * Finds the quantiles of frames on the CPU. It takes a key in stretches that are a few frames long,
 * and sorts the values of each stretch once. A frame is then a set of ranks within its stretch. So
 * the work fits the CPU's cache whenever a few frames do.
 */
final class SlidingQuantiles {
  private static final int MIN_STRETCH = 256;

  /** Neighbouring stretches overlap by a frame, so a quarter of the values are sorted twice. */
  private static final int FRAMES_PER_STRETCH = 4;

  private final Holistic.Quantile[] quantiles;
  private final Bounds bounds;
  private final Column values;
  private final ValueOrder order;
  private final Column counts;
  private final Column[] picked;
  private final RankSet frame;

  /** The rank of each row's value within the stretch, indexed from the stretch's first row. */
  private final Column ranks;

  private long keyStart;
  private long keyEnd;

  SlidingQuantiles(
      List<Holistic.Quantile> quantiles,
      Bounds bounds,
      Column values,
      ValueOrder order,
      Column ranks,
      Column counts,
      List<Column> picked) {
    this.quantiles = quantiles.toArray(Holistic.Quantile[]::new);
    this.bounds = bounds;
    this.values = values;
    this.order = order;
    this.ranks = ranks;
    this.counts = counts;
    this.picked = picked.toArray(Column[]::new);
    frame = new RankSet(quantiles.size());
  }

  void evaluateKey(long start, long end) {
    keyStart = start;
    keyEnd = end;
    for (long first = start, last; first < end; first = last + 1) {
      last = lastOfStretch(first);
      long from = lower(first);
      long to = upper(last);
      long count = order.sort(from, to);
      if (lower(last) == from && upper(first) == to) {
        evaluateOneFrame(first, last, count);
      } else {
        order.scatter(rank -> rank, ranks, from);
        frame.clear(count);
        slide(first, last, from);
      }
    }
  }

  private long lower(long row) {
    return bounds.lower().at(row, keyStart, keyEnd);
  }

  private long upper(long row) {
    return Math.max(lower(row), bounds.upper().at(row, keyStart, keyEnd));
  }

  private long lastOfStretch(long first) {
    long from = lower(first);
    long room = MIN_STRETCH;
    for (long row = first; row < keyEnd && keyEnd - from > room; row++) {
      long upper = upper(row);
      room = Math.max(room, FRAMES_PER_STRETCH * (upper - lower(row)));
      if (upper - from > room) {
        return row - 1;
      }
    }
    return keyEnd - 1;
  }

  /** The case where every row's frame is the whole stretch, so a quantile is read off the sort. */
  private void evaluateOneFrame(long first, long last, long count) {
    for (long row = first; row <= last; row++) {
      counts.setWord(row, count);
    }
    for (int q = 0; q < quantiles.length; q++) {
      long position = count == 0 ? -1 : order.row(quantiles[q].place(count));
      for (long row = first; row <= last; row++) {
        write(picked[q], row, position);
      }
    }
  }

  private void slide(long first, long last, long base) {
    for (long row = first, from = base, to = base, count = 0; row <= last; row++) {
      for (long upper = upper(row); to < upper; to++) {
        if (values.isValid(to)) {
          frame.toggle(ranks.word(to - base), 1);
          count++;
        }
      }
      for (long lower = lower(row); from < lower; from++) {
        if (values.isValid(from)) {
          frame.toggle(ranks.word(from - base), -1);
          count--;
        }
      }
      counts.setWord(row, count);
      for (int q = 0; q < quantiles.length; q++) {
        write(picked[q], row, count == 0 ? -1 : order.row(frame.at(q, quantiles[q].place(count))));
      }
    }
  }

  /** A negative position gives a NULL. */
  private void write(Column target, long row, long position) {
    if (position < 0) {
      target.setBits(row, 0, 0);
      target.setNull(row);
    } else {
      target.setBits(row, values.bits(position), values.highBits(position));
    }
  }
}
