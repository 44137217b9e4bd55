package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import java.math.BigInteger;
import java.util.Optional;

/**
 * A running total that starts again at a threshold. Argument 0 is x, and argument 1 is the row's
 * threshold, or NULL for none. Both are doubles, or both are integers of one scale.
 *
 * <p>It is not associative: where a run of rows restarts depends on the total before it. So only a
 * single row can be appended, and any other merge is doubtful.
 */
public final class ResettingSum extends Monoid {
  // The option flags, which are parameter 0. Parameters 1 and 2 hold the largest allowed result.
  private static final long REAL = 1;
  private static final long BEFORE = 2;
  private static final long NULL_ON_OVERFLOW = 4;

  /** The range is that of two's complement, so the smallest result is -largest - 1. */
  private static final long BINARY = 8;

  private static final long SEVERAL_ROWS = 4;
  private static final long OVERFLOWED = 8;
  private static final long HAS_THRESHOLD = 16;

  private static final int TOTAL = 1;

  /** The threshold of the state's last row. */
  private static final int THRESHOLD = 3;

  private final long options;
  private final Int128 largest;
  private final Int128 smallest;

  ResettingSum(MonoidSpec spec) {
    super(5);
    options = spec.parameter(0);
    largest = new Int128(spec.parameter(1), spec.parameter(2));
    smallest = Int128.of(has(BINARY) ? -1 : 0).minus(largest);
  }

  /**
   * With {@code before}, it restarts at a row that would take it over the threshold. Otherwise it
   * restarts after a row at which it has reached the threshold.
   */
  public static MonoidSpec ofDoubles(boolean before) {
    return MonoidSpec.of(MonoidType.RESETTING_SUM, REAL | (before ? BEFORE : 0));
  }

  public static MonoidSpec ofIntegers(int bits, boolean before, boolean nullOnOverflow) {
    return exact(BigInteger.ONE.shiftLeft(bits - 1), BINARY, before, nullOnOverflow);
  }

  public static MonoidSpec ofDecimals(int precision, boolean before, boolean nullOnOverflow) {
    return exact(BigInteger.TEN.pow(precision), 0, before, nullOnOverflow);
  }

  private static MonoidSpec exact(
      BigInteger limit, long kind, boolean before, boolean nullOnOverflow) {
    Int128 largest = Int128.of(limit.subtract(BigInteger.ONE));
    long options = kind | (before ? BEFORE : 0) | (nullOnOverflow ? NULL_ON_OVERFLOW : 0);
    return MonoidSpec.of(MonoidType.RESETTING_SUM, options, largest.low(), largest.high());
  }

  private boolean has(long option) {
    return (options & option) != 0;
  }

  @Override
  public boolean skips(Terms terms) {
    return terms.isNull(0);
  }

  @Override
  public void lift(Terms terms, long[] state) {
    boolean limited = !terms.isNull(1);
    state[0] = limited ? PRESENT | HAS_THRESHOLD : PRESENT;
    read(terms, 0).store(state, TOTAL);
    (limited ? read(terms, 1) : Int128.ZERO).store(state, THRESHOLD);
  }

  /**
   * Reads an argument. A double goes in the low word, after adding 0.0, which turns -0.0 into 0.0
   * as Spark's sum does.
   */
  private Int128 read(Terms terms, int argument) {
    boolean real = has(REAL);
    return new Int128(
        real ? doubleToRawLongBits(0.0 + terms.real(argument)) : terms.low(argument),
        real ? 0 : terms.high(argument));
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    Int128 total = Int128.at(left, TOTAL);
    Int128 x = Int128.at(right, TOTAL);
    Int128 sum = plus(total, x);
    boolean restarts;
    if (has(BEFORE)) {
      boolean wrapped = ((total.high() ^ sum.high()) & (x.high() ^ sum.high())) < 0;
      restarts =
          (right[0] & HAS_THRESHOLD) != 0
              && (wrapped ? x.high() >= 0 : isBelow(Int128.at(right, THRESHOLD), sum));
    } else {
      restarts = (left[0] & HAS_THRESHOLD) != 0 && !isBelow(total, Int128.at(left, THRESHOLD));
    }
    boolean overflows = !restarts && !has(REAL) && (sum.isBelow(smallest) || largest.isBelow(sum));
    out[0] =
        (left[0] & ~HAS_THRESHOLD)
            | SEVERAL_ROWS
            | (right[0] & HAS_THRESHOLD)
            | ((right[0] & SEVERAL_ROWS) != 0 ? DOUBTFUL : 0)
            | (overflows ? OVERFLOWED : 0);
    out[TOTAL] = restarts ? x.low() : sum.low();
    out[TOTAL + 1] = restarts ? x.high() : sum.high();
    Int128.at(right, THRESHOLD).store(out, THRESHOLD);
  }

  private Int128 plus(Int128 a, Int128 b) {
    Int128 exact = a.plus(b);
    long real = doubleToRawLongBits(longBitsToDouble(a.low()) + longBitsToDouble(b.low()));
    return new Int128(has(REAL) ? real : exact.low(), has(REAL) ? 0 : exact.high());
  }

  /** As in Spark, NaN is above every number. */
  private boolean isBelow(Int128 a, Int128 b) {
    double x = longBitsToDouble(a.low());
    double y = longBitsToDouble(b.low());
    return has(REAL) ? x < y || (Double.isNaN(y) && !Double.isNaN(x)) : a.isBelow(b);
  }

  @Override
  Outcome value(long[] state, long[] result) {
    if (has(REAL)) {
      return real(longBitsToDouble(state[TOTAL]), result);
    } else if ((state[0] & OVERFLOWED) != 0) {
      return has(NULL_ON_OVERFLOW) ? Outcome.NULL : Outcome.OVERFLOW;
    }
    Int128.at(state, TOTAL).store(result, 0);
    return Outcome.VALUE;
  }

  @Override
  public Optional<RuntimeException> refusal(String function, long result) {
    return Optional.of(
        new ArithmeticException(
            function
                + ": the total overflows its type. Lower the threshold, or cast x to a wider type."));
  }
}
