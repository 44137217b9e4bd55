package io.gpuscan.arrow.internal.monoid;

/**
 * A product of longs that wraps or, if it is checked, overflows as soon as a running product does.
 *
 * <p>Running products only grow in magnitude until the first zero. So the state keeps the magnitude
 * that they reach, and the signs that they have there: a long holds -2^63, but not 2^63.
 */
final class IntegerProduct extends Monoid {
  private static final long HAS_ZERO = 4;

  /** Set if the last running product before any zero is negative. */
  private static final long ENDS_NEGATIVE = 8;

  private static final long PEAKS_POSITIVE = 16;
  private static final long PEAKS_NEGATIVE = 32;
  private static final long PEAK_SIGNS = PEAKS_POSITIVE | PEAKS_NEGATIVE;

  private static final int PRODUCT = 1;

  /** The largest magnitude of a running product, unsigned. It saturates at 2^64 - 1. */
  private static final int PEAK = 2;

  private final boolean checked;

  IntegerProduct(boolean checked) {
    super(3);
    this.checked = checked;
  }

  @Override
  public boolean isExact() {
    return true;
  }

  @Override
  public void lift(Terms terms, long[] state) {
    long x = terms.low(0);
    state[0] =
        PRESENT | (x == 0 ? HAS_ZERO : x > 0 ? PEAKS_POSITIVE : PEAKS_NEGATIVE | ENDS_NEGATIVE);
    state[PRODUCT] = x;
    state[PEAK] = x == 0 ? 1 : Math.abs(x);
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    if ((left[0] & HAS_ZERO) != 0) {
      copy(left, out);
      return;
    }
    long signs = right[0] & PEAK_SIGNS;
    if ((left[0] & ENDS_NEGATIVE) != 0) {
      signs = (signs << 1 | signs >> 1) & PEAK_SIGNS;
    }
    signs |= right[PEAK] == 1 ? left[0] & PEAK_SIGNS : 0;
    long a = left[PEAK];
    long b = right[PEAK];
    long highWord = Math.multiplyHigh(a, b) + (a >> 63 & b) + (b >> 63 & a);
    out[0] = PRESENT | (right[0] & HAS_ZERO) | ((left[0] ^ right[0]) & ENDS_NEGATIVE) | signs;
    out[PRODUCT] = left[PRODUCT] * right[PRODUCT];
    out[PEAK] = highWord == 0 ? a * b : -1;
  }

  @Override
  Outcome value(long[] state, long[] result) {
    boolean fits =
        state[PEAK] >= 0 || (state[PEAK] == Long.MIN_VALUE && (state[0] & PEAKS_POSITIVE) == 0);
    integer(state[PRODUCT], result);
    return checked && !fits ? Outcome.OVERFLOW : Outcome.VALUE;
  }
}
