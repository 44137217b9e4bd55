package io.gpuscan.arrow.internal.stitch;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.pack.Tallies;
import java.io.Serializable;
import java.math.BigInteger;

/**
 * A sum or a count over rows that are not sorted yet. It is exact until it becomes a state, so the
 * order of its terms makes no difference, and large ones that cancel swallow no small ones.
 */
public final class Total implements Serializable {
  private static final double MAX_INTEGER_MAGNITUDE = 0x1p62;

  /** Half the size at which the double sum starts to watch for an infinity. */
  private static final double MAX_REAL_MAGNITUDE = 0x1p959;

  private long terms;

  /** The {@link Tallies.Sum#value} without its trailing zero bits, which are most of a double's. */
  private BigInteger value = BigInteger.ZERO;

  private int trailingZeros;
  private BigInteger magnitude = BigInteger.ZERO;
  private double largest;

  /** Whether an aggregate is a count, or a sum of values of up to 64 bits. */
  static boolean suits(Aggregate aggregate, WindowSpec spec) {
    return switch (addend(aggregate)) {
      case NONE -> false;
      case INTEGER -> spec.columns().get(aggregate.arguments().get(0)) != ColumnType.INT128;
      case ONE, REAL -> true;
    };
  }

  /** What to tally for an aggregate. */
  public static Tallies.Term termOf(Aggregate aggregate) {
    return new Tallies.Term(addend(aggregate), aggregate.arguments());
  }

  public void add(Tallies.Sum sum) {
    terms += sum.terms();
    BigInteger whole = value.shiftLeft(trailingZeros).add(sum.value());
    trailingZeros = Math.max(0, whole.getLowestSetBit());
    value = whole.shiftRight(trailingZeros);
    magnitude = magnitude.add(sum.magnitude());
    largest = Math.max(largest, sum.largest());
  }

  public void add(Total other) {
    BigInteger whole = other.value.shiftLeft(other.trailingZeros);
    add(new Tallies.Sum(other.terms, whole, other.magnitude, other.largest));
  }

  /** Whether no order of the terms comes near an overflow, and none of them is NaN or infinite. */
  public boolean isSafeInAnyOrder(Aggregate aggregate) {
    return isReal(aggregate)
        ? largest * terms < MAX_REAL_MAGNITUDE
        : magnitude.doubleValue() < MAX_INTEGER_MAGNITUDE;
  }

  /** The state of these rows, for a key whose terms are all {@link #isSafeInAnyOrder}. */
  public long[] toState(Aggregate aggregate) {
    long[] state = new long[Monoid.MAX_WORDS];
    if (terms > 0) {
      long sum =
          isReal(aggregate)
              ? Double.doubleToRawLongBits(nearestDouble())
              : value.shiftLeft(trailingZeros).longValue();
      aggregate.monoid().monoid().liftSum(sum, terms, state);
    }
    return state;
  }

  /**
   * Rounds the exact sum to a double. Only its leading 64 bits are converted, since it may be too
   * long. If bits are cut off, the lowest kept bit is set, so that the rounding does not take the
   * value for a tie. The scaling is exact, since a sum of doubles has no bits below the smallest
   * double.
   */
  double nearestDouble() {
    int cut = Math.max(0, value.abs().bitLength() - 64);
    BigInteger leading = value.abs().shiftRight(cut);
    double rounded = (cut > 0 ? leading.setBit(0) : leading).doubleValue();
    return value.signum() * Math.scalb(rounded, cut + trailingZeros + Tallies.UNIT_EXPONENT);
  }

  private static Monoid.Addend addend(Aggregate aggregate) {
    return aggregate.monoid().monoid().addend();
  }

  private static boolean isReal(Aggregate aggregate) {
    return addend(aggregate) == Monoid.Addend.REAL;
  }
}
