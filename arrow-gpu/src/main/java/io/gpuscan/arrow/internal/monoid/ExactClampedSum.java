package io.gpuscan.arrow.internal.monoid;

import java.math.BigInteger;

/**
 * A clamped sum of integers or unscaled decimals. Any run of rows maps the total y before it to
 * clamp(y, foot, top) + shift. In that form only the shift can leave the range of the result's
 * type. It is allowed to wrap, since adding it always gives a value within that range.
 *
 * <p>The sum overflows at the first row whose total, after clamping, does not fit. A larger
 * starting value never gives a smaller total, so the starting values from which no row overflows
 * form an interval, which the state keeps.
 */
final class ExactClampedSum extends Clamping {
  /**
   * A state has this flag if its rows overflow from any starting value. It is also the result's
   * error code.
   */
  private static final long OVERFLOWS = 8;

  private static final int FOOT = 1;
  private static final int TOP = 3;
  private static final int SHIFT = 5;
  private static final int SAFE_FROM = 7;
  private static final int SAFE_TO = 9;
  private static final int START = 11;

  private final Int128 smallest;
  private final Int128 largest;
  private final boolean nullOnOverflow;

  ExactClampedSum(MonoidSpec spec) {
    super(13, spec);
    int digits = ClampSpec.field(spec, ClampSpec.DIGITS);
    int bits = ClampSpec.field(spec, ClampSpec.BITS);
    BigInteger limit = bits > 0 ? BigInteger.ONE.shiftLeft(bits - 1) : BigInteger.TEN.pow(digits);
    largest = Int128.of(limit.subtract(BigInteger.ONE));
    smallest = Int128.ZERO.minus(bits > 0 ? Int128.of(limit) : largest);
    nullOnOverflow = ClampSpec.field(spec, ClampSpec.NULL_ON_OVERFLOW) != 0;
  }

  @Override
  public boolean isExact() {
    return true;
  }

  /**
   * A row's map is an addition that saturates at the limits of the type, followed by its bounds.
   */
  @Override
  public void lift(Terms terms, long[] state) {
    Int128 x = new Int128(terms.low(0), terms.high(0));
    Int128 low = integerOr(smallest, LOW, terms);
    Int128 high = integerOr(largest, HIGH, terms);
    Int128 foot = smallest.minus(x.min(Int128.ZERO));
    Int128 top = largest.minus(x.max(Int128.ZERO));
    state[0] = high.isBelow(low) ? PRESENT | CROSSED : PRESENT;
    (has(LOW, terms) ? smallest : foot).store(state, SAFE_FROM);
    (has(HIGH, terms) ? largest : top).store(state, SAFE_TO);
    integerOr(Int128.ZERO, INITIAL, terms).store(state, START);
    compose(foot.plus(x), top.plus(x), x, low, high, Int128.ZERO, state);
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    Int128 shift = Int128.at(left, SHIFT);
    Int128 lowest = Int128.at(left, FOOT).plus(shift);
    Int128 highest = Int128.at(left, TOP).plus(shift);
    Int128 from = Int128.at(right, SAFE_FROM);
    Int128 to = Int128.at(right, SAFE_TO);
    Int128 safeFrom = Int128.at(left, SAFE_FROM);
    Int128 safeTo = Int128.at(left, SAFE_TO);
    out[0] = left[0] | right[0] | (highest.isBelow(from) || to.isBelow(lowest) ? OVERFLOWS : 0);
    (lowest.isBelow(from) ? safeFrom.max(from.minus(shift)) : safeFrom).store(out, SAFE_FROM);
    (to.isBelow(highest) ? safeTo.min(to.minus(shift)) : safeTo).store(out, SAFE_TO);
    Int128.at(left, START).store(out, START);
    compose(
        lowest,
        highest,
        shift,
        Int128.at(right, FOOT),
        Int128.at(right, TOP),
        Int128.at(right, SHIFT),
        out);
  }

  /**
   * Stores the composition of two maps. The first is given by its shift and the range of its
   * results, and the second by its foot, top and shift.
   */
  private static void compose(
      Int128 lowest,
      Int128 highest,
      Int128 shift,
      Int128 nextFoot,
      Int128 nextTop,
      Int128 nextShift,
      long[] out) {
    Int128 foot = nextFoot.clamp(lowest, highest).minus(shift);
    foot.store(out, FOOT);
    nextTop.clamp(lowest, highest).minus(shift).store(out, TOP);
    lowest.clamp(nextFoot, nextTop).plus(nextShift).minus(foot).store(out, SHIFT);
  }

  @Override
  Outcome value(long[] state, long[] result) {
    if ((state[0] & CROSSED) != 0) {
      return failure(CROSSED, result);
    }
    Int128 start = Int128.at(state, START);
    if ((state[0] & OVERFLOWS) != 0
        || start.isBelow(Int128.at(state, SAFE_FROM))
        || Int128.at(state, SAFE_TO).isBelow(start)) {
      return nullOnOverflow ? Outcome.NULL : failure(OVERFLOWS, result);
    }
    start
        .clamp(Int128.at(state, FOOT), Int128.at(state, TOP))
        .plus(Int128.at(state, SHIFT))
        .store(result, 0);
    return Outcome.VALUE;
  }
}
