package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

/**
 * A product of doubles that reaches zero or an infinity only when multiplying left to right does,
 * and then keeps it.
 *
 * <p>A magnitude is two words: a mantissa in [1, 2) and an exponent that cannot overflow. The state
 * holds the product, and the highest and lowest running products, of the factors before the first
 * zero, infinity or NaN. Those three, and the sign, are flags.
 */
final class Product extends Monoid {
  private static final int TOTAL = 1;
  private static final int HIGHEST = 3;
  private static final int LOWEST = 5;

  private static final long NEGATIVE = 4;
  private static final long ZERO = 8;
  private static final long INFINITE = 16;
  private static final long ROSE = 32;
  private static final long FELL = 64;

  private static final long ONE = doubleToRawLongBits(1.0);
  private static final long FRACTION = (1L << 52) - 1;
  private static final int UNDERFLOW_EXPONENT = -1075;

  Product() {
    super(7);
  }

  @Override
  public void lift(Terms terms, long[] state) {
    long bits = Double.doubleToRawLongBits(terms.real(0));
    double x = Math.abs(longBitsToDouble(bits));
    // NaN is what zero times infinity gives, so it sets both flags.
    long special = (x > 0 ? 0 : ZERO) | (Double.isFinite(x) ? 0 : INFINITE);
    int shift = special == 0 && x < Double.MIN_NORMAL ? 64 : 0;
    double normal = special != 0 ? 1 : shift != 0 ? x * 0x1p64 : x;
    state[0] = PRESENT | special | (bits < 0 ? NEGATIVE : 0);
    for (int at = TOTAL; at <= LOWEST; at += 2) {
      state[at] = doubleToRawLongBits(normal) & FRACTION | ONE;
      state[at + 1] = Math.getExponent(normal) - shift;
    }
  }

  @Override
  public boolean mayRaiseDoubt(long[] state) {
    return !isIdentity(state)
        && state[HIGHEST + 1] - state[LOWEST + 1] >= Double.MAX_EXPONENT - UNDERFLOW_EXPONENT;
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    long flags = (left[0] ^ (right[0] & NEGATIVE)) | (right[0] & (ZERO | INFINITE));
    if ((left[0] & (ZERO | INFINITE)) != 0) {
      System.arraycopy(left, 0, out, 0, words());
    } else {
      boolean rose = multiply(HIGHEST, left, right, out) > Double.MAX_EXPONENT;
      boolean fell = multiply(LOWEST, left, right, out) < UNDERFLOW_EXPONENT;
      if ((flags & (ROSE | FELL)) == 0 && rose && fell) {
        // It passed both limits, in an unknown order. Guess zero, which invents no infinity.
        boolean surelyRose = (right[0] & (ROSE | DOUBTFUL)) == ROSE && left[TOTAL + 1] >= 0;
        flags |= surelyRose ? ROSE : FELL | DOUBTFUL;
      } else if ((flags & (ROSE | FELL)) == 0) {
        flags |= (rose ? ROSE : 0) | (fell ? FELL : 0);
      }
      multiply(TOTAL, left, right, out);
    }
    out[0] = flags;
  }

  /**
   * Multiplies the left's total by one of the right's magnitudes, and stores the new total, highest
   * or lowest. Returns the exponent of that product.
   */
  private static long multiply(int at, long[] left, long[] right, long[] out) {
    double raw = longBitsToDouble(left[TOTAL]) * longBitsToDouble(right[at]);
    long mantissa = doubleToRawLongBits(raw) & FRACTION | ONE;
    long exponent = left[TOTAL + 1] + right[at + 1] + Math.getExponent(raw);
    boolean replace =
        at == TOTAL || Int128.less(left[at], left[at + 1], mantissa, exponent) == (at == HIGHEST);
    out[at] = replace ? mantissa : left[at];
    out[at + 1] = replace ? exponent : left[at + 1];
    return exponent;
  }

  @Override
  Outcome value(long[] state, long[] result) {
    boolean zero = (state[0] & (ZERO | FELL)) != 0;
    boolean infinite = (state[0] & (INFINITE | ROSE)) != 0;
    if (zero && infinite) {
      return real(Double.NaN, result);
    }
    double magnitude;
    if (zero || infinite) {
      magnitude = zero ? 0 : Double.POSITIVE_INFINITY;
    } else {
      magnitude = Math.scalb(longBitsToDouble(state[TOTAL]), (int) state[TOTAL + 1]);
    }
    return real((state[0] & NEGATIVE) != 0 ? -magnitude : magnitude, result);
  }
}
