package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.longBitsToDouble;

/**
 * Functions built from correctly rounded steps, in the order of {@code portable_math.cuh}. The
 * libraries of Java and CUDA differ in their last bits. These are within a few units of them.
 */
final class PortableMath {
  private static final double LOG2_E = 0x1.71547652b82fep0;
  private static final double LN2 = 0x1.62e42fefa39efp-1;

  /** ln 2 in two parts, the first so short that its product with an exponent is exact. */
  private static final double LN2_HIGH = 0x1.62e42feep-1;

  private static final double LN2_LOW = 0x1.a39ef35793c76p-33;

  private PortableMath() {}

  /** For an x that is not positive. */
  static double exp(double x) {
    if (!(x >= -746)) {
      return x < 0 ? 0 : Double.NaN;
    }
    double twos = Math.rint(x * LOG2_E);
    return scaled(1 + series(x - twos * LN2_HIGH - twos * LN2_LOW), (int) twos);
  }

  /** For an x of at most 1023. A result that would be subnormal is zero. */
  static double exp2(double x) {
    if (!(x >= -1022)) {
      return 0;
    }
    double twos = Math.rint(x);
    return (1 + series((x - twos) * LN2)) * power((int) twos);
  }

  /** 1 - 2^x for an x that is not positive, with all its digits even near zero. */
  static double oneLessExp2(double x) {
    return x >= -0.5 ? Math.abs(series(x * LN2)) : 1 - exp2(x);
  }

  /** For an x that is not negative, and not infinite. */
  static double log1p(double x) {
    double sum = 1 + x;
    if (!(sum > 1)) {
      return x;
    }
    int twos = Math.getExponent(sum * 0x1.6a09e667f3bcdp0);
    double mantissa = sum * power(-twos);
    // ln m = 2 atanh(s)
    double s = (mantissa - 1) / (mantissa + 1);
    double square = s * s;
    double tail = 1.0 / 21;
    tail = tail * square + 1.0 / 19;
    tail = tail * square + 1.0 / 17;
    tail = tail * square + 1.0 / 15;
    tail = tail * square + 1.0 / 13;
    tail = tail * square + 1.0 / 11;
    tail = tail * square + 1.0 / 9;
    tail = tail * square + 1.0 / 7;
    tail = tail * square + 1.0 / 5;
    tail = tail * square + 1.0 / 3;
    double lost = (x - (sum - 1)) / sum;
    return twos * LN2_HIGH + (2 * s + (2 * s * square * tail + (twos * LN2_LOW + lost)));
  }

  /**
   * Flushes a subnormal value to zero. A decaying product would otherwise stick at one, and a CPU
   * is many times slower on those.
   */
  static double flushed(double x) {
    return Math.abs(x) < Double.MIN_NORMAL ? 0 : x;
  }

  /** Taylor's series for exp(r) - 1, where |r| is at most half of ln 2. */
  private static double series(double r) {
    double tail = 1.0 / 6227020800.0;
    tail = tail * r + 1.0 / 479001600;
    tail = tail * r + 1.0 / 39916800;
    tail = tail * r + 1.0 / 3628800;
    tail = tail * r + 1.0 / 362880;
    tail = tail * r + 1.0 / 40320;
    tail = tail * r + 1.0 / 5040;
    tail = tail * r + 1.0 / 720;
    tail = tail * r + 1.0 / 120;
    tail = tail * r + 1.0 / 24;
    tail = tail * r + 1.0 / 6;
    tail = tail * r + 0.5;
    return r + r * r * tail;
  }

  /**
   * x * 2^twos, in two steps so that each factor is normal and a subnormal result is rounded once.
   */
  private static double scaled(double x, int twos) {
    return x * power(twos / 2) * power(twos - twos / 2);
  }

  private static double power(int twos) {
    return longBitsToDouble((long) (twos + 1023) << 52);
  }
}
