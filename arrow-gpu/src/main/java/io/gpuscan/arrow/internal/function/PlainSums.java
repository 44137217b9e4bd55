package io.gpuscan.arrow.internal.function;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putLong;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.monoid.Monoid;
import java.util.List;

/**
 * Counts and running totals of columns with no NULLs, in plain arithmetic. It gives the bits that
 * the monoid would, and leaves to the monoid each key that comes near a limit.
 */
final class PlainSums {
  /** Terms below this size cannot add up to an infinity, however many there are. */
  private static final double MAX_TERM = 0x1p900;

  private final FunctionKernels.Folding folding;
  private final Monoid monoid;
  private final Bounds bounds;
  private final long result;
  private final Monoid.Addend addend;

  /** The total of the rows that other tasks have. */
  private final long carried;

  /**
   * Totals from {@code ~safeMagnitude} to {@code safeMagnitude} are known to fit the result's type.
   */
  private long safeMagnitude = -1;

  PlainSums(FunctionKernels.Folding folding, Monoid monoid, List<Column> results) {
    this.folding = folding;
    this.monoid = monoid;
    bounds = folding.bounds();
    result = results.get(0).data();
    long[] total = new long[Monoid.MAX_RESULTS + 1];
    boolean suits =
        suits(folding, monoid.addend(), results.get(0))
            && !monoid.mayRaiseDoubt(folding.state())
            && monoid.finish(folding.state(), total) != Monoid.Outcome.OVERFLOW;
    addend = suits ? monoid.addend() : Monoid.Addend.NONE;
    carried = total[0];
  }

  private static boolean suits(
      FunctionKernels.Folding folding, Monoid.Addend addend, Column result) {
    if (result.isPaged()
        || folding.fold() == FunctionKernels.Fold.CONSTANT
        || folding.arguments().stream().anyMatch(Column::isNullable)) {
      return false;
    }
    Bound upper = folding.aggregate().frame().upper();
    boolean runsPastRow =
        folding.fold() == FunctionKernels.Fold.RUNNING
            && (upper instanceof Bound.Edge
                || (upper instanceof Bound.Rows rows && rows.offset() >= 0));
    return switch (addend) {
      case NONE -> false;
      case ONE -> result.type() == ColumnType.INT64;
      case INTEGER ->
          runsPastRow
              && result.type() == ColumnType.INT64
              && folding.arguments().get(0).type().width() <= Long.BYTES;
      case REAL -> runsPastRow && result.type() == ColumnType.FLOAT64;
    };
  }

  /**
   * Writes the results of one key. If it returns false, the caller must fold the key with the
   * monoid, and overwrite whatever was written.
   */
  boolean fold(long start, long end) {
    if (addend == Monoid.Addend.NONE
        || !folding.counted().contains(start)
        || !folding.counted().contains(end - 1)) {
      return false;
    }
    if (addend == Monoid.Addend.ONE) {
      count(start, end);
      return true;
    }
    Column terms = folding.arguments().get(0);
    boolean added =
        addend == Monoid.Addend.REAL ? addReals(terms, start, end) : addIntegers(terms, start, end);
    if (added && (bounds.upper().positions() != null || bounds.upper().offset() > 1)) {
      takeFromFrameEnds(start, end);
    }
    return added;
  }

  private void count(long start, long end) {
    for (long row = start; row < end; row++) {
      long rows = bounds.upper().at(row, start, end) - bounds.lower().at(row, start, end);
      putLong(result + 8 * row, carried + Math.max(0, rows));
    }
  }

  /** Adds in the same blocks as {@link RunningFold}, so that the sums round the same way. */
  private boolean addReals(Column terms, long start, long end) {
    double blockStart = Double.longBitsToDouble(carried);
    for (long first = start; first < end; first += RunningFold.BLOCK_ROWS) {
      double running = blockStart;
      double blockTotal = 0;
      for (int i = 0, rows = (int) Math.min(RunningFold.BLOCK_ROWS, end - first); i < rows; i++) {
        double term = terms.real(first + i);
        if (!(Math.abs(term) < MAX_TERM)) {
          return false;
        }
        running += term;
        blockTotal += term;
        putLong(result + 8 * (first + i), Double.doubleToLongBits(running));
      }
      blockStart += blockTotal;
    }
    return true;
  }

  private boolean addIntegers(Column terms, long start, long end) {
    long running = carried;
    long overflows = 0;
    long magnitude = 0;
    for (long row = start; row < end; row++) {
      long term = terms.bits(row);
      long sum = running + term;
      overflows |= (running ^ sum) & (term ^ sum);
      magnitude |= sum ^ sum >> 63;
      running = sum;
      putLong(result + 8 * row, sum);
    }
    if (magnitude > safeMagnitude && fits(magnitude) && fits(~magnitude)) {
      safeMagnitude = magnitude;
    }
    return overflows >= 0 && magnitude <= safeMagnitude;
  }

  /** Whether the result's type has room for a total. */
  private boolean fits(long total) {
    long[] state = new long[Monoid.MAX_WORDS];
    monoid.liftSum(total, 1, state);
    return monoid.finish(state, new long[Monoid.MAX_RESULTS + 1]) == Monoid.Outcome.VALUE;
  }

  /**
   * Replaces each row's running total by the total at the end of its frame. This works in place,
   * because no frame ends before its own row.
   */
  private void takeFromFrameEnds(long start, long end) {
    for (long row = start; row < end; row++) {
      putLong(result + 8 * row, getLong(result + 8 * bounds.upper().at(row, start, end) - 8));
    }
  }
}
