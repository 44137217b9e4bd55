package io.gpuscan.arrow.internal.monoid;

/**
 * The number {@code mantissa * 2^(512 * scale)}, which has a double's precision and a far greater
 * range. Scaling by a power of two is exact, so it rounds as a double does. Its twin is {@code
 * scaled_real.cuh}.
 *
 * @param mantissa zero, or from 2^-256 up to 2^256 in size, so that no product or quotient of two
 *     leaves the range of a double
 * @param scale fits in 16 bits. A number too small for that becomes zero, whose scale is 0.
 */
record ScaledReal(double mantissa, int scale) {
  private static final int STEP_BITS = 512;
  private static final double UP = 0x1p512;
  private static final double DOWN = 0x1p-512;
  private static final double LARGE = 0x1p256;
  private static final double SMALL = 0x1p-256;

  static final ScaledReal ZERO = of(0);
  static final ScaledReal ONE = of(1);

  /** For a finite value. */
  static ScaledReal of(double value) {
    return normalized(value, 0);
  }

  /** 2^x, for an x within the range. */
  static ScaledReal exp2(double x) {
    double scale = Math.rint(x / STEP_BITS);
    return normalized(PortableMath.exp2(x - scale * STEP_BITS), (int) scale);
  }

  /** Unlike the difference of two doubles, it cannot overflow. */
  static ScaledReal difference(double a, double b) {
    double plain = a - b;
    boolean fits = Double.isFinite(plain);
    return normalized(fits ? plain : a * DOWN - b * DOWN, fits ? 0 : 1);
  }

  /** Whether a double is within the range of a mantissa, and so needs no scaling. */
  static boolean isMantissa(double value) {
    double size = Math.abs(value);
    return size >= SMALL ? size < LARGE : size == 0;
  }

  boolean isZero() {
    return mantissa == 0;
  }

  ScaledReal plus(ScaledReal other) {
    int larger = isZero() ? other.scale : other.isZero() ? scale : Math.max(scale, other.scale);
    return normalized(
        shifted(mantissa, scale - larger) + shifted(other.mantissa, other.scale - larger), larger);
  }

  ScaledReal times(ScaledReal other) {
    return normalized(mantissa * other.mantissa, scale + other.scale);
  }

  /** For a divisor that is not zero. */
  ScaledReal over(ScaledReal divisor) {
    return normalized(mantissa / divisor.mantissa, scale - divisor.scale);
  }

  /** For a value that is not negative. */
  ScaledReal sqrt() {
    return normalized(Math.sqrt((scale & 1) == 0 ? mantissa : mantissa * UP), scale >> 1);
  }

  /** For a value from 0 to 1, and an n that is not negative. */
  ScaledReal pow(long n) {
    ScaledReal product = (n & 1) != 0 ? this : ONE;
    ScaledReal square = this;
    for (long rest = n >> 1; rest > 0; rest >>= 1) {
      square = square.times(square);
      if ((rest & 1) != 0) {
        product = product.times(square);
      }
    }
    return product;
  }

  /** A result that would be subnormal is zero. */
  double toDouble() {
    return shifted(mantissa, scale);
  }

  private static ScaledReal normalized(double value, int scale) {
    int steps = isMantissa(value) ? 0 : stepsFromRange(value);
    boolean zero = value == 0 || scale + steps < Short.MIN_VALUE;
    return new ScaledReal(zero ? 0 : shifted(value, -steps), zero ? 0 : scale + steps);
  }

  private static int stepsFromRange(double value) {
    double size = Math.abs(value);
    if (size >= LARGE) {
      return size >= LARGE * UP ? 2 : 1;
    }
    return size < SMALL * DOWN ? -2 : -1;
  }

  /**
   * value * 2^(512 * steps). Three steps take any mantissa out of a double's range, so it never
   * needs more.
   */
  private static double shifted(double value, int steps) {
    if (steps == 0) {
      return value;
    } else if (steps <= -3) {
      return 0;
    }
    double factor = steps > 0 ? UP : DOWN;
    double moved = Math.abs(steps) == 1 ? value * factor : value * factor * factor;
    return PortableMath.flushed(steps >= 3 ? moved * factor : moved);
  }
}
