package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.longBitsToDouble;
import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuscan.arrow.internal.monoid.Weighting.Option;
import io.gpuscan.arrow.internal.monoid.Weighting.Statistic;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Moments across long gaps, against their definition in decimals, whose exponents reach 10^9. */
class DecayedMomentsTest {
  private static final MathContext DIGITS = new MathContext(40);

  /** In half-lives or in rows. They lie about the limits of a double and of a scaled one. */
  private static final int[] GAPS = {
    1, 1, 1, 1, 2, 9, 255, 257, 512, 769, 1021, 1023, 1075, 2200, 8191, 8193, 50_000, 3_000_000
  };

  private record Observation(long clock, double x, double y) {}

  /** With a time, the rate is the half-life, and otherwise it is alpha. */
  @ParameterizedTest
  @CsvSource({
    "true, 1, true",
    "true, 1, false",
    "false, 0.5, true",
    "false, 0.5, false",
    "false, 0.9999999999999999, true",
    "false, 0.9999999999999999, false"
  })
  void anyGroupingMatchesTheDefinition(boolean timed, double rate, boolean adjust) {
    Random random = new Random(1);
    Set<Option> options = EnumSet.noneOf(Option.class);
    options.addAll(timed ? Set.of(Option.TIMED) : Set.of());
    options.addAll(adjust ? Set.of(Option.ADJUST) : Set.of());
    for (int round = 0; round < 300; round++) {
      List<Observation> series = series(random, timed);
      Definition exact = new Definition(series, timed ? 0.5 : 1 - rate, timed, adjust);
      for (Statistic statistic : EnumSet.range(Statistic.VARIANCE, Statistic.CORRELATION)) {
        Weighting weighting = new Weighting(statistic, rate, 0, options);
        Double actual = result(weighting, fold(weighting, series, 0, series.size(), random));
        Double expected = exact.of(statistic);
        // A correlation can rest on one weight near 2^-53, and so on the last bit of a mean.
        double tolerance =
            statistic == Statistic.CORRELATION && rate > 0.5 && !timed ? 1e-6 : 1e-10;
        if (actual == null || expected == null) {
          assertThat(actual).as("%s of %s", statistic, series).isEqualTo(expected);
        } else {
          assertThat(actual)
              .as("%s of %s", statistic, series)
              .isCloseTo(expected, within(tolerance * (1 + Math.abs(expected))));
        }
      }
    }
  }

  @Test
  void theWholeRangeOfTheTimeIsOneGap() {
    Weighting variance = new Weighting(Statistic.VARIANCE, 1e-300, 0, Set.of(Option.TIMED));
    List<Observation> series =
        List.of(new Observation(Long.MIN_VALUE, 100, 0), new Observation(Long.MAX_VALUE, 104, 0));

    assertThat(result(variance, fold(variance, series, 0, 2, new Random(0)))).isEqualTo(8);
  }

  @Test
  void valuesWhoseDifferenceOverflowsAreForgottenToo() {
    Weighting deviation =
        new Weighting(Statistic.DEVIATION, 1, 0, Set.of(Option.TIMED, Option.ADJUST));
    List<Observation> series =
        List.of(
            new Observation(0, 1e308, 0),
            new Observation(1, -1e308, 0),
            new Observation(9000, 100, 0),
            new Observation(99_000, 104, 0));

    assertThat(result(deviation, fold(deviation, series, 0, 2, new Random(0))))
        .isCloseTo(Math.sqrt(2) * 1e308, within(1e294));
    assertThat(result(deviation, fold(deviation, series, 0, 4, new Random(0))))
        .isCloseTo(Math.sqrt(8), within(1e-14));
  }

  /** The GPU always scales, so this holds the engines to the same bits where there is no GPU. */
  @ParameterizedTest
  @EnumSource(names = {"COVARIANCE", "CORRELATION"})
  void theShortCutGivesTheBitsOfTheScaledSums(Statistic statistic) {
    Random random = new Random(2);
    for (int round = 0; round < 50_000; round++) {
      checkedGroup(random.nextInt(2, 7), statistic, random);
    }
  }

  private static WeightedGroup checkedGroup(int size, Statistic statistic, Random random) {
    if (size == 1) {
      ScaledReal decay = ScaledReal.exp2(-random.nextDouble(random.nextBoolean() ? 4 : 1200));
      double weight = random.nextInt(4) > 0 ? 1 : Math.scalb(1.3, -random.nextInt(1070));
      return WeightedGroup.withNoMoments(weight, anySize(random), anySize(random), decay);
    }
    int first = random.nextInt(1, size);
    WeightedGroup earlier = checkedGroup(first, statistic, random);
    WeightedGroup later = checkedGroup(size - first, statistic, random);
    WeightedGroup joined = earlier.join(later, statistic);
    WeightedGroup scaled =
        earlier.withScaledSums(joined, later, statistic == Statistic.CORRELATION);
    assertThat(joined).isEqualTo(scaled);
    return joined;
  }

  private static double anySize(Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-1070, 1024));
      case 1 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-270, 270));
      case 2 -> random.nextGaussian();
      default -> 0;
    };
  }

  /** Values often repeat, so that all the variation may lie before a gap. */
  private static List<Observation> series(Random random, boolean timed) {
    List<Observation> series = new ArrayList<>();
    long clock = 0;
    for (int left = random.nextInt(2, 8); left > 0; left--) {
      series.add(new Observation(clock, 100 + 4 * random.nextInt(3), -3 * random.nextInt(3)));
      clock += timed && random.nextInt(8) == 0 ? 0 : GAPS[random.nextInt(GAPS.length)];
    }
    return series;
  }

  /** A random tree of merges. With no time, rows with no value fill the gaps. */
  private static long[] fold(
      Weighting weighting, List<Observation> series, int from, int to, Random random) {
    Monoid monoid = weighting.spec().monoid();
    if (to - from == 1) {
      Observation row = series.get(from);
      HeldTerms terms = new HeldTerms().setReal(0, row.x).setReal(1, row.y);
      return lift(monoid, terms.setInteger(weighting.statistic().isPaired() ? 2 : 1, row.clock, 0));
    }
    int middle = random.nextInt(from + 1, to);
    long[] left = fold(weighting, series, from, middle, random);
    long[] right = fold(weighting, series, middle, to, random);
    if (!weighting.options().contains(Option.TIMED)) {
      long[] nulls = lift(monoid, new HeldTerms().setNull(0));
      for (long n = series.get(middle).clock - series.get(middle - 1).clock - 1; n > 0; n >>= 1) {
        if ((n & 1) != 0 && random.nextBoolean()) {
          monoid.combine(left, nulls, left);
        } else if ((n & 1) != 0) {
          monoid.combine(nulls, right, right);
        }
        monoid.combine(nulls, nulls.clone(), nulls);
      }
    }
    monoid.combine(left, right, left);
    return left;
  }

  private static long[] lift(Monoid monoid, Terms terms) {
    long[] state = new long[Monoid.MAX_WORDS];
    monoid.lift(terms, state);
    return state;
  }

  private static Double result(Weighting weighting, long[] state) {
    long[] result = new long[Monoid.MAX_RESULTS];
    return weighting.spec().monoid().finish(state, result) == Monoid.Outcome.VALUE
        ? longBitsToDouble(result[0])
        : null;
  }

  /** The unbiased moments as sums over pairs of observations, in which no weights cancel. */
  private static final class Definition {
    private BigDecimal pairs = ZERO;
    private BigDecimal xx = ZERO;
    private BigDecimal xy = ZERO;
    private BigDecimal yy = ZERO;

    Definition(List<Observation> series, double unitDecay, boolean timed, boolean adjust) {
      BigDecimal unit = new BigDecimal(unitDecay);
      List<BigDecimal> weights = new ArrayList<>(List.of(ONE));
      for (int i = 1; i < series.size(); i++) {
        BigDecimal raw = unit.pow((int) (series.get(i).clock - series.get(i - 1).clock), DIGITS);
        BigDecimal decay =
            adjust || timed ? raw : raw.divide(raw.add(ONE.subtract(unit), DIGITS), DIGITS);
        weights.replaceAll(weight -> weight.multiply(decay, DIGITS));
        weights.add(adjust ? ONE : ONE.subtract(decay, DIGITS));
      }
      for (int i = 0; i < series.size(); i++) {
        for (int j = 0; j < i; j++) {
          BigDecimal both = weights.get(i).multiply(weights.get(j), DIGITS);
          double dx = series.get(i).x - series.get(j).x;
          double dy = series.get(i).y - series.get(j).y;
          pairs = plus(pairs, both, 2);
          xx = plus(xx, both, dx * dx);
          xy = plus(xy, both, dx * dy);
          yy = plus(yy, both, dy * dy);
        }
      }
    }

    Double of(Statistic statistic) {
      if (statistic == Statistic.CORRELATION) {
        Double square = ratio(xy.multiply(xy), xx.multiply(yy));
        return square == null ? null : xy.signum() * Math.sqrt(square);
      }
      Double moment = ratio(statistic.isPaired() ? xy : xx, pairs);
      return moment != null && statistic == Statistic.DEVIATION
          ? (Double) Math.sqrt(moment)
          : moment;
    }

    private static BigDecimal plus(BigDecimal sum, BigDecimal weight, double term) {
      return sum.add(weight.multiply(new BigDecimal(term)), DIGITS);
    }

    private static Double ratio(BigDecimal dividend, BigDecimal divisor) {
      return divisor.signum() == 0 ? null : dividend.divide(divisor, DIGITS).doubleValue();
    }
  }
}
