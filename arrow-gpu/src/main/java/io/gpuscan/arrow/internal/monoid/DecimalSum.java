package io.gpuscan.arrow.internal.monoid;

/**
 * An exact sum of unscaled decimals, in 192 bits. As in Spark, only a frame's total is checked
 * against the precision, so a total may overflow and a later one not.
 */
final class DecimalSum extends Monoid {
  private static final int LOW = 1;
  private static final int HIGH = 2;
  private static final int TOP = 3;

  private final long limitLow;
  private final long limitHigh;

  DecimalSum(long limitLow, long limitHigh) {
    super(4);
    this.limitLow = limitLow;
    this.limitHigh = limitHigh;
  }

  @Override
  public void lift(Terms terms, long[] state) {
    liftInteger(terms.low(0), terms.high(0), state);
  }

  @Override
  public void liftSum(long sum, long rows, long[] state) {
    liftInteger(sum, sum >> 63, state);
  }

  private static void liftInteger(long low, long high, long[] state) {
    state[0] = PRESENT;
    state[LOW] = low;
    state[HIGH] = high;
    state[TOP] = high >> 63;
  }

  @Override
  public Addend addend() {
    return Addend.INTEGER;
  }

  @Override
  public boolean isExact() {
    return true;
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    long low = left[LOW] + right[LOW];
    long uncarried = left[HIGH] + right[HIGH];
    long high = uncarried + Int128.carry(left[LOW], low);
    out[TOP] =
        left[TOP]
            + right[TOP]
            + Int128.carry(left[HIGH], uncarried)
            + Int128.carry(uncarried, high);
    out[HIGH] = high;
    out[LOW] = low;
    out[0] = PRESENT;
  }

  /** A total beyond 128 bits is reported as the nearest value within them. */
  @Override
  Outcome value(long[] state, long[] result) {
    boolean fits = Int128.fitsLong(state[HIGH], state[TOP]);
    long sign = state[TOP] >> 63;
    result[0] = fits ? state[LOW] : ~sign;
    result[1] = fits ? state[HIGH] : Long.MAX_VALUE ^ sign;
    // ~high negates the limit: a power of ten below 10^64 never has a low word of zero.
    return Int128.less(result[0], result[1], limitLow, limitHigh)
            && Int128.less(-limitLow, ~limitHigh, result[0], result[1])
        ? Outcome.VALUE
        : Outcome.OVERFLOW;
  }
}
