package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.monoid.Weighting.Option;
import io.gpuscan.arrow.internal.monoid.Weighting.Statistic;
import java.util.Optional;

/**
 * The exponentially weighted statistics of a {@link Weighting}. An observation is a row whose
 * values are finite. Its weight, and the decay that it applies to the earlier ones, follow from the
 * gap before it. So a state keeps its first observation apart until a merge supplies that gap.
 *
 * <p>Gaps are read from a clock: the time, or else the row's number within the state. Weights are
 * relative to the last observation, so they cannot overflow however long the series is.
 */
final class DecayedMoments extends Monoid {
  private static final long BACKWARD = 4;

  private static final int COUNT = 1;

  // The clock at the first and last rows, and at the first and last observations.
  private static final int START = 2;
  private static final int END = 3;
  private static final int FIRST_SEEN = 4;
  private static final int LAST_SEEN = 5;

  private static final int FIRST_X = 6;
  private static final int FIRST_Y = 7;

  /** The {@link WeightedGroup} of the observations after the first. */
  private static final int REST = 8;

  /**
   * A longer gap counts as this many half-lives, which keeps the scales small. That changes no
   * result. The squares of any two doubles differ by a factor below 2^4200, so rows before such a
   * gap matter only if all the later ones add up to zero, and then the decay cancels out.
   */
  private static final double LONGEST_GAP = 8192;

  private static final ScaledReal LEAST_DECAY = ScaledReal.exp2(-LONGEST_GAP);

  private final Statistic statistic;
  private final double rate;
  private final long minPeriods;
  private final boolean adjust;
  private final boolean ignoreNulls;
  private final boolean bias;
  private final boolean timed;
  private final boolean realTime;
  private final int yArgument;

  DecayedMoments(MonoidSpec spec) {
    super(16);
    statistic = Statistic.values()[(int) spec.parameter(0)];
    rate = longBitsToDouble(spec.parameter(1));
    minPeriods = spec.parameter(2);
    adjust = Option.ADJUST.isIn(spec.parameter(3));
    ignoreNulls = Option.IGNORE_NULLS.isIn(spec.parameter(3));
    bias = Option.BIAS.isIn(spec.parameter(3));
    timed = Option.TIMED.isIn(spec.parameter(3));
    realTime = Option.REAL_TIME.isIn(spec.parameter(3));
    yArgument = statistic.isPaired() ? 1 : 0;
  }

  /** A row with no observation still counts if it moves the clock. */
  @Override
  public boolean skips(Terms terms) {
    if (timed) {
      return realTime ? !isFinite(terms, yArgument + 1) : terms.isNull(yArgument + 1);
    }
    return ignoreNulls && !isObservation(terms);
  }

  private boolean isObservation(Terms terms) {
    return isFinite(terms, 0) && isFinite(terms, yArgument);
  }

  private static boolean isFinite(Terms terms, int argument) {
    return !terms.isNull(argument) && Double.isFinite(terms.real(argument));
  }

  @Override
  public void lift(Terms terms, long[] state) {
    long clock = 0;
    if (timed) {
      clock = realTime ? doubleToRawLongBits(terms.real(yArgument + 1)) : terms.low(yArgument + 1);
    }
    boolean seen = isObservation(terms);
    state[0] = PRESENT;
    state[COUNT] = seen ? 1 : 0;
    state[START] = clock;
    state[END] = clock;
    state[FIRST_SEEN] = clock;
    state[LAST_SEEN] = clock;
    state[FIRST_X] = seen ? doubleToRawLongBits(terms.real(0)) : 0;
    state[FIRST_Y] = seen ? doubleToRawLongBits(terms.real(yArgument)) : 0;
    WeightedGroup.EMPTY.store(state, REST);
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    long flags = left[0] | right[0];
    if (timed && elapsed(left[END], right[START]) < 0) {
      flags |= BACKWARD;
    }
    long shift = timed ? 0 : left[END] + 1;
    long[] earliest = left[COUNT] > 0 ? left : right;
    long firstSeen = left[COUNT] > 0 ? left[FIRST_SEEN] : right[FIRST_SEEN] + shift;
    long lastSeen = right[COUNT] > 0 ? right[LAST_SEEN] + shift : left[LAST_SEEN];
    WeightedGroup rest = WeightedGroup.load(earliest, REST);
    if (left[COUNT] > 0 && right[COUNT] > 0 && (flags & BACKWARD) == 0) {
      rest = rest.join(firstAfter(left[LAST_SEEN], right[FIRST_SEEN] + shift, right), statistic);
      rest = right[COUNT] > 1 ? rest.join(WeightedGroup.load(right, REST), statistic) : rest;
    }
    out[0] = flags;
    out[COUNT] = left[COUNT] + right[COUNT];
    out[START] = left[START];
    out[END] = right[END] + shift;
    out[FIRST_SEEN] = firstSeen;
    out[LAST_SEEN] = lastSeen;
    out[FIRST_X] = earliest[FIRST_X];
    out[FIRST_Y] = earliest[FIRST_Y];
    rest.store(out, REST);
  }

  /** Negative if time goes backward. Integers are subtracted first, so no digit is lost. */
  private double elapsed(long from, long to) {
    if (realTime) {
      return longBitsToDouble(to) - longBitsToDouble(from);
    }
    if (to < from) {
      return -1;
    }
    long wrapped = to - from;
    return wrapped >= 0 ? (double) wrapped : (double) wrapped + 0x1p64;
  }

  private ScaledReal decay(long from, long to) {
    if (timed) {
      double halfLives = elapsed(from, to) / rate;
      return ScaledReal.exp2(halfLives < LONGEST_GAP ? -halfLives : -LONGEST_GAP);
    }
    ScaledReal decay = ScaledReal.of(1 - rate).pow(to - from);
    // Stop the decay from reaching zero, unless alpha is 1 and the past really has no weight.
    return rate < 1 && (decay.isZero() || decay.scale() < LEAST_DECAY.scale())
        ? LEAST_DECAY
        : decay;
  }

  /**
   * The group made of a state's first observation, now that the gap before it is known. Without
   * {@code adjust}, its weight and the decay are chosen to sum to one.
   */
  private WeightedGroup firstAfter(long from, long to, long[] state) {
    ScaledReal decay = decay(from, to);
    if (adjust) {
      return first(decay, 1, state);
    } else if (timed) {
      return first(decay, PortableMath.oneLessExp2(-(elapsed(from, to) / rate)), state);
    }
    double total = decay.toDouble() + rate;
    return first(decay.over(ScaledReal.of(total)), rate / total, state);
  }

  private WeightedGroup first(ScaledReal decay, double weight, long[] state) {
    double x = longBitsToDouble(state[FIRST_X]);
    double y = longBitsToDouble(state[FIRST_Y]);
    return WeightedGroup.withNoMoments(
        weight, statistic == Statistic.SUM ? weight * x : x, y, decay);
  }

  @Override
  Outcome value(long[] state, long[] result) {
    result[0] = 0;
    if ((state[0] & BACKWARD) != 0) {
      return Outcome.OVERFLOW;
    }
    if (state[COUNT] == 0 || state[COUNT] < minPeriods) {
      return Outcome.NULL;
    }
    WeightedGroup all =
        first(ScaledReal.ONE, 1, state).join(WeightedGroup.load(state, REST), statistic);
    return switch (statistic) {
      case MEAN -> real(all.x(), result);
      case SUM ->
          real(
              ignoreNulls ? all.x() : all.x() * decay(state[LAST_SEEN], state[END]).toDouble(),
              result);
      case CORRELATION -> {
        ScaledReal spread = all.scaledDivisor().sqrt().times(all.scaledYy().sqrt());
        yield spread.isZero()
            ? Outcome.NULL
            : real(WeightedGroup.between(-1, 1, all.scaledXy().over(spread).toDouble()), result);
      }
      case VARIANCE, DEVIATION, COVARIANCE -> {
        ScaledReal weight = ScaledReal.of(all.weight());
        ScaledReal divisor = bias ? weight : all.scaledDivisor().over(weight);
        if (divisor.isZero()) {
          yield Outcome.NULL;
        }
        ScaledReal moment = all.scaledXy().over(divisor);
        yield real((statistic == Statistic.DEVIATION ? moment.sqrt() : moment).toDouble(), result);
      }
    };
  }

  @Override
  public Optional<RuntimeException> refusal(String function, long result) {
    return Optional.of(
        new IllegalArgumentException(
            function
                + ": time goes backward from one row to the next. Order the window by the time, ascending."));
  }
}
