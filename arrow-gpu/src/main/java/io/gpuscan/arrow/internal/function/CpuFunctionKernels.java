package io.gpuscan.arrow.internal.function;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.monoid.Monoid;
import java.util.List;

/** Evaluates functions in Java. The columns may be paged. */
final class CpuFunctionKernels implements FunctionKernels {
  private final Workspace scratch;

  CpuFunctionKernels(Workspace scratch) {
    this.scratch = scratch;
  }

  @Override
  public void rank(Rank rank, Column result) {
    Carry.Place place = rank.carry().place();
    Carry.Span ties = place.ties();
    boolean tied = ties.to() > 0;
    Ranking.Kind kind = rank.ranking().kind();
    long parameter = rank.ranking().parameter();
    for (long start = 0, end; start < rank.rows(); start = end) {
      end = rank.keys().ends().word(start);
      long first = Math.max(start, rank.carry().own().from());
      // A row's place in its key is its position plus this.
      long shift = place.rowsBefore() - first;
      long size = place.keyRows() > 0 ? place.keyRows() : end - start;
      for (long row = first, last = Math.min(end, rank.carry().own().to()); row < last; row++) {
        long counted = row + shift + 1;
        long bits;
        switch (kind) {
          case ROW_NUMBER -> bits = counted;
          case RANK -> bits = 1 + (tied ? ties.from() : rank.peers().starts().word(row) + shift);
          case DENSE_RANK -> {
            Column edges = rank.peerEdgeCounts();
            bits = place.groupsBefore() + 1 + edges.word(row + 1) - edges.word(first + 1);
            counted = bits;
          }
          case PERCENT_RANK -> {
            long before = tied ? ties.from() : rank.peers().starts().word(row) + shift;
            bits = doubleToRawLongBits(size > 1 ? (double) before / (size - 1) : 0);
          }
          case CUME_DIST ->
              bits =
                  doubleToRawLongBits(
                      (double) (tied ? ties.to() : rank.peers().ends().word(row) + shift) / size);
          default -> bits = tile(row + shift, size, parameter);
        }
        result.setBits(row, bits);
        // Spark's ranks count rows as they go, so they overflow when that count does.
        if (counted > parameter && kind.compareTo(Ranking.Kind.DENSE_RANK) <= 0) {
          rank.watch().note(row);
        }
      }
    }
  }

  /** The first tiles take one row more than the rest. */
  private static long tile(long place, long size, long tiles) {
    long small = size / tiles;
    long inLarge = size % tiles * (small + 1);
    return 1 + (place < inLarge ? place / (small + 1) : size % tiles + (place - inLarge) / small);
  }

  @Override
  public void choose(Choice choice, Column positions) {
    Bounds bounds = choice.bounds();
    for (long start = 0, end; start < bounds.rows(); start = end) {
      end = bounds.keys().ends().word(start);
      for (long row = start; row < end; row++) {
        long lower = bounds.lower().at(row, start, end);
        long upper = bounds.upper().at(row, start, end);
        positions.setWord(
            row,
            choice.offsets() == null
                ? nth(choice, lower, upper)
                : lagged(choice.offsets(), row, lower, upper));
      }
    }
  }

  private static long nth(Choice choice, long lower, long upper) {
    Column counts = choice.counts();
    long from = counts == null ? lower : counts.word(lower);
    long to = counts == null ? upper : counts.word(upper);
    if (to - from < choice.n()) {
      return Value.MISSING;
    }
    long chosen = choice.fromEnd() ? to - choice.n() : from + choice.n() - 1;
    return counts == null ? chosen : choice.positions().word(chosen);
  }

  private static long lagged(Column offsets, long row, long lower, long upper) {
    if (!offsets.isValid(row)) {
      return Value.UNKNOWN;
    }
    long back = offsets.bits(row);
    return back <= row - lower && back > row - upper ? row - back : Value.MISSING;
  }

  @Override
  public void fold(Folding folding, List<Column> results) {
    RowStates states =
        new RowStates(folding.aggregate().monoid(), folding.arguments(), folding.counted());
    Monoid monoid = states.monoid();
    Bounds bounds = folding.bounds();
    Column[] columns = results.toArray(Column[]::new);
    results.forEach(column -> column.setAllValid(bounds.rows()));
    long[] values = new long[Monoid.MAX_RESULTS + 1];
    PlainSums plain = new PlainSums(folding, monoid, results);
    try (FrameFold frames =
        switch (folding.fold()) {
          case RUNNING -> new RunningFold(states, folding.state());
          case SLIDING -> new SlidingFold(states, folding.state(), bounds, scratch);
          case CONSTANT -> (keyStart, keyEnd, lower, upper) -> folding.state();
        }) {
      for (long start = 0, end; start < bounds.rows(); start = end) {
        end = bounds.keys().ends().word(start);
        if (plain.fold(start, end)) {
          continue;
        }
        Monoid.Outcome outcome = null;
        for (long row = start, lastLower = -1, lastUpper = -1; row < end; row++) {
          long lower = bounds.lower().at(row, start, end);
          long upper = bounds.upper().at(row, start, end);
          if (lower != lastLower || upper != lastUpper) {
            outcome = monoid.finish(frames.stateOf(start, end, lower, upper), values);
            lastLower = lower;
            lastUpper = upper;
          }
          write(columns, row, values, outcome);
          if (outcome == Monoid.Outcome.OVERFLOW && !folding.aggregate().nullOnOverflow()) {
            folding.watch().note(row);
          }
        }
      }
    }
  }

  private static void write(Column[] columns, long row, long[] values, Monoid.Outcome outcome) {
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      boolean narrow = column.type() == ColumnType.FLOAT32;
      column.setBits(
          row,
          narrow ? Float.floatToIntBits((float) longBitsToDouble(values[i])) : values[i],
          values[i + 1]);
      if (outcome != Monoid.Outcome.VALUE) {
        column.setNull(row);
      }
    }
  }
}
