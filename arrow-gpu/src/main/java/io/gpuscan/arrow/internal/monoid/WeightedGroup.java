package io.gpuscan.arrow.internal.monoid;

import static io.gpuscan.arrow.internal.monoid.PortableMath.flushed;
import static io.gpuscan.arrow.internal.monoid.ScaledReal.isMantissa;
import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.monoid.Weighting.Statistic;

/**
 * Consecutive observations of {@link DecayedMoments} with their weights, in eight words. What the
 * statistic does not need is zero.
 *
 * <p>After a long gap the earlier weights are too small for a double. The mean can do without them,
 * but an unbiased moment is a ratio of two sums that both shrink with those weights. So the decay
 * and the sums are the mantissas of {@link ScaledReal}s.
 *
 * @param x the mean, or for {@link Statistic#SUM} the weighted sum
 * @param decay the factor on the weights of all that came before
 * @param xy the weighted sum of the products of deviations from the means
 * @param divisor for a correlation, that sum for x with itself. Otherwise it is the squared sum of
 *     the weights less the sum of their squares, which cancel if they are kept apart.
 * @param yy for a correlation, the sum for y with itself
 * @param scales 16 bits for each of the four mantissas, from the lowest
 */
record WeightedGroup(
    double weight,
    double x,
    double y,
    double decay,
    double xy,
    double divisor,
    double yy,
    long scales) {
  static final WeightedGroup EMPTY = withNoMoments(0, 0, 0, ScaledReal.ONE);

  static WeightedGroup withNoMoments(double weight, double x, double y, ScaledReal decay) {
    return new WeightedGroup(weight, x, y, decay.mantissa(), 0, 0, 0, scaleAt(decay, 0));
  }

  static WeightedGroup load(long[] state, int at) {
    return new WeightedGroup(
        longBitsToDouble(state[at]),
        longBitsToDouble(state[at + 1]),
        longBitsToDouble(state[at + 2]),
        longBitsToDouble(state[at + 3]),
        longBitsToDouble(state[at + 4]),
        longBitsToDouble(state[at + 5]),
        longBitsToDouble(state[at + 6]),
        state[at + 7]);
  }

  void store(long[] state, int at) {
    state[at] = doubleToRawLongBits(weight);
    state[at + 1] = doubleToRawLongBits(x);
    state[at + 2] = doubleToRawLongBits(y);
    state[at + 3] = doubleToRawLongBits(decay);
    state[at + 4] = doubleToRawLongBits(xy);
    state[at + 5] = doubleToRawLongBits(divisor);
    state[at + 6] = doubleToRawLongBits(yy);
    state[at + 7] = scales;
  }

  ScaledReal scaledDecay() {
    return scaled(decay, 0);
  }

  ScaledReal scaledXy() {
    return scaled(xy, 1);
  }

  ScaledReal scaledDivisor() {
    return scaled(divisor, 2);
  }

  ScaledReal scaledYy() {
    return scaled(yy, 3);
  }

  /** The group made of these observations followed by the later ones. */
  WeightedGroup join(WeightedGroup later, Statistic statistic) {
    // No weight means that no time has passed, so there is no decay either.
    if (later.weight == 0) {
      return this;
    } else if (weight == 0) {
      return later;
    }
    double factor = later.scaledDecay().toDouble();
    double older = flushed(weight * factor);
    double total = older + later.weight;
    ScaledReal both = scaledDecay().times(later.scaledDecay());
    if (statistic == Statistic.SUM) {
      return withNoMoments(total, older == 0 ? later.x : flushed(x * factor + later.x), 0, both);
    }
    double olderShare = older / total;
    double newerShare = later.weight / total;
    double meanX = between(x, later.x, x * olderShare + later.x * newerShare);
    double meanY = between(y, later.y, y * olderShare + later.y * newerShare);
    if (statistic == Statistic.MEAN) {
      return withNoMoments(total, meanX, meanY, both);
    }

    // Try plain doubles first. If every number stays within a mantissa's range, they give the same
    // bits as withScaledSums. Only the CPU takes this short cut.
    boolean correlates = statistic == Statistic.CORRELATION;
    double cross = older * newerShare;
    double dx = later.x - x;
    double dy = later.y - y;
    double newXy = xy * factor + later.xy + dx * cross * dy;
    double newDivisor =
        correlates
            ? divisor * factor + later.divisor + dx * cross * dx
            : divisor * factor * factor + later.divisor + older * (2 * later.weight);
    double newYy = correlates ? yy * factor + later.yy + dy * cross * dy : 0;
    boolean unscaled =
        (scales | later.scales) >>> 16 == 0
            && isMantissa(dx)
            && isMantissa(dy)
            && isMantissa(newXy)
            && isMantissa(newDivisor)
            && isMantissa(newYy);
    // A term that underflowed is harmless if its sum is not zero, since it would round away.
    boolean lostNothing =
        (cross != 0 && isMantissa(cross))
            || (newXy != 0 && newDivisor != 0 && (newYy != 0 || !correlates));
    return unscaled && lostNothing
        ? new WeightedGroup(
            total, meanX, meanY, both.mantissa(), newXy, newDivisor, newYy, scaleAt(both, 0))
        : withScaledSums(withNoMoments(total, meanX, meanY, both), later, correlates);
  }

  /**
   * Completes a join whose weight, means and decay are known, by computing its sums as {@link
   * ScaledReal}s, as CUDA does.
   */
  WeightedGroup withScaledSums(WeightedGroup joined, WeightedGroup later, boolean correlates) {
    ScaledReal factor = later.scaledDecay();
    ScaledReal older = ScaledReal.of(weight).times(factor);
    ScaledReal cross = older.times(ScaledReal.of(later.weight / joined.weight));
    ScaledReal dx = ScaledReal.difference(later.x, x);
    ScaledReal dy = ScaledReal.difference(later.y, y);
    ScaledReal newXy =
        scaledXy().times(factor).plus(later.scaledXy()).plus(dx.times(cross).times(dy));
    ScaledReal newDivisor = scaledDivisor().times(factor);
    ScaledReal newYy = ScaledReal.ZERO;
    if (correlates) {
      newDivisor = newDivisor.plus(later.scaledDivisor()).plus(dx.times(cross).times(dx));
      newYy = scaledYy().times(factor).plus(later.scaledYy()).plus(dy.times(cross).times(dy));
    } else {
      ScaledReal newPairs = older.times(ScaledReal.of(2 * later.weight));
      newDivisor = newDivisor.times(factor).plus(later.scaledDivisor()).plus(newPairs);
    }
    return new WeightedGroup(
        joined.weight,
        joined.x,
        joined.y,
        joined.decay,
        newXy.mantissa(),
        newDivisor.mantissa(),
        newYy.mantissa(),
        scaleAt(joined.scaledDecay(), 0)
            | scaleAt(newXy, 1)
            | scaleAt(newDivisor, 2)
            | scaleAt(newYy, 3));
  }

  /**
   * Clamps a mean between its two inputs, which rounding could otherwise take it past. That gives a
   * constant series a variance of exactly 0.
   */
  static double between(double a, double b, double value) {
    double low = a < b ? a : b;
    double high = a < b ? b : a;
    return value < low ? low : value > high ? high : value;
  }

  private ScaledReal scaled(double mantissa, int index) {
    return new ScaledReal(mantissa, (short) (scales >> 16 * index));
  }

  private static long scaleAt(ScaledReal value, int index) {
    return (value.scale() & 0xffffL) << 16 * index;
  }
}
