package io.gpuscan.arrow.internal.monoid;

import java.math.BigInteger;

/** A signed 128-bit integer, whose sums wrap. The static methods work on the bare words. */
record Int128(long low, long high) {
  static final Int128 ZERO = of(0);

  static Int128 of(long value) {
    return new Int128(value, value >> 63);
  }

  static Int128 of(BigInteger value) {
    return new Int128(value.longValue(), value.shiftRight(64).longValue());
  }

  static Int128 at(long[] words, int index) {
    return new Int128(words[index], words[index + 1]);
  }

  void store(long[] words, int index) {
    words[index] = low;
    words[index + 1] = high;
  }

  Int128 plus(Int128 other) {
    return new Int128(low + other.low, high + other.high + carry(low, low + other.low));
  }

  Int128 minus(Int128 other) {
    return new Int128(low - other.low, high - other.high - carry(other.low, low));
  }

  boolean isBelow(Int128 other) {
    return less(low, high, other.low, other.high);
  }

  Int128 min(Int128 other) {
    return unless(other.isBelow(this), other);
  }

  Int128 max(Int128 other) {
    return unless(isBelow(other), other);
  }

  Int128 clamp(Int128 from, Int128 to) {
    return max(from).min(to);
  }

  /**
   * Returns the other if {@code replace}. It picks each word, since picking between two objects
   * would stop the JIT from removing their allocation.
   */
  private Int128 unless(boolean replace, Int128 other) {
    return new Int128(replace ? other.low : low, replace ? other.high : high);
  }

  /** The carry out of an unsigned addition, given one of its terms and its wrapped sum. */
  static long carry(long term, long sum) {
    return Long.compareUnsigned(sum, term) < 0 ? 1 : 0;
  }

  static boolean less(long low, long high, long otherLow, long otherHigh) {
    return high != otherHigh ? high < otherHigh : Long.compareUnsigned(low, otherLow) < 0;
  }

  static boolean fitsLong(long low, long high) {
    return high == low >> 63;
  }
}
