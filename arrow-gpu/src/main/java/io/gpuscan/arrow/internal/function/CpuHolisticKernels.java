package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.ValueOrder;
import java.util.List;

/**
 * Evaluates holistic functions in Java. Both bounds of a frame only move forward, so each row
 * enters once and leaves once. The columns may be paged.
 */
final class CpuHolisticKernels implements HolisticKernels {
  private final Memory memory;
  private final Workspace scratch;

  CpuHolisticKernels(Memory memory, Workspace scratch) {
    this.memory = memory;
    this.scratch = scratch;
  }

  @Override
  public void pick(
      List<Holistic.Quantile> quantiles,
      Bounds bounds,
      Column values,
      Column counts,
      List<Column> picked) {
    picked.forEach(column -> column.setAllValid(bounds.rows()));
    try (ValueOrder order = new ValueOrder(values, bounds.rows(), memory, scratch);
        Column ranks = scratch.words(bounds.rows())) {
      SlidingQuantiles sliding =
          new SlidingQuantiles(quantiles, bounds, values, order, ranks, counts, picked);
      for (long start = 0, end; start < bounds.rows(); start = end) {
        end = bounds.keys().ends().word(start);
        sliding.evaluateKey(start, end);
      }
    }
  }

  @Override
  public void link(Bounds bounds, Column values, Holistic.Equality equality, Links links) {
    long rows = bounds.rows();
    boolean nansDiffer = equality == Holistic.Equality.TIES_BUT_NAN && values.type().isReal();
    try (ValueOrder order = new ValueOrder(values, rows, memory, scratch)) {
      for (long start = 0, end; start < rows; start = end) {
        end = bounds.keys().ends().word(start);
        long count = order.sort(start, end);
        order.scatter(rank -> order.repeats(rank) ? order.row(rank - 1) : -1, links.previous(), 0);
        order.scatter(
            rank -> rank + 1 < count && order.repeats(rank + 1) ? order.row(rank + 1) : rows,
            links.next(),
            0);
      }
    }
    for (long row = 0; (nansDiffer || values.isNullable()) && row < rows; row++) {
      if (!values.isValid(row)) {
        links.previous().setWord(row, rows);
        links.next().setWord(row, -1);
      } else if (nansDiffer && Double.isNaN(values.real(row))) {
        links.previous().setWord(row, -1);
        links.next().setWord(row, rows);
      }
    }
  }

  @Override
  public void countDistinct(Bounds bounds, Links links, Column counts) {
    Column previous = links.previous();
    Column next = links.next();
    for (long start = 0, end; start < bounds.rows(); start = end) {
      end = bounds.keys().ends().word(start);
      for (long row = start, from = start, to = start, count = 0; row < end; row++) {
        long lower = bounds.lower().at(row, start, end);
        for (long upper = Math.max(lower, bounds.upper().at(row, start, end)); to < upper; to++) {
          count += previous.word(to) < from ? 1 : 0;
        }
        for (; from < lower; from++) {
          count -= next.word(from) >= to ? 1 : 0;
        }
        counts.setWord(row, count);
      }
    }
  }

  @Override
  public void writeBounds(Bounds bounds, Column lower, Column upper) {
    for (long start = 0, end; start < bounds.rows(); start = end) {
      end = bounds.keys().ends().word(start);
      for (long row = start; row < end; row++) {
        long from = bounds.lower().at(row, start, end);
        lower.setWord(row, from);
        upper.setWord(row, Math.max(from, bounds.upper().at(row, start, end)));
      }
    }
  }
}
