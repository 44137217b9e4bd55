package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.longBitsToDouble;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuscan.arrow.internal.monoid.Weighting.Option;
import io.gpuscan.arrow.internal.monoid.Weighting.Statistic;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each monoid is associative, and has an identity. */
class MonoidLawsTest {
  private static final int ROWS = 60;

  static Stream<MonoidSpec> monoids() {
    return Stream.of(
        MonoidSpec.of(MonoidType.WRAPPING_SUM),
        MonoidSpec.of(MonoidType.CHECKED_SUM, Long.MAX_VALUE),
        MonoidSpec.decimalSum(19),
        MonoidSpec.of(MonoidType.DOUBLE_SUM),
        MonoidSpec.of(MonoidType.PRODUCT),
        MonoidSpec.extreme(false, true),
        MonoidSpec.extreme(false, false),
        MonoidSpec.extreme(true, true),
        MonoidSpec.extreme(true, false),
        MonoidSpec.of(MonoidType.LOG_SUM_EXP),
        MonoidSpec.of(MonoidType.RECURRENCE),
        MonoidSpec.ewma(0.3, true),
        MonoidSpec.ewma(0.3, false),
        MonoidSpec.of(MonoidType.COUNT),
        MonoidSpec.bitwise(Bitwise.Gate.AND),
        MonoidSpec.bitwise(Bitwise.Gate.OR),
        MonoidSpec.bitwise(Bitwise.Gate.XOR),
        MonoidSpec.of(MonoidType.MOMENTS),
        MonoidSpec.of(MonoidType.CO_MOMENTS),
        new Weighting(Statistic.MEAN, 0.3, 2, Set.of(Option.IGNORE_NULLS)).spec(),
        new Weighting(Statistic.SUM, 0.3, 0, Set.of(Option.ADJUST)).spec(),
        new Weighting(Statistic.COVARIANCE, 0.3, 0, Set.of()).spec(),
        new Weighting(Statistic.VARIANCE, 1, 0, Set.of(Option.TIMED, Option.REAL_TIME)).spec(),
        new ClampSpec().constant(Double.doubleToLongBits(-1.5)).argument().argument().ofDoubles(),
        new ClampSpec().constant(-1L << 62).constant(1L << 62).argument().ofIntegers(64, false),
        new ClampSpec().constant(-1).absent().absent().ofIntegers(64, false),
        new ClampSpec().absent().constant(1).absent().ofDecimals(19, false),
        MonoidSpec.of(MonoidType.CO_MOMENTS, 1),
        MonoidSpec.of(MonoidType.HIGHER_MOMENTS),
        MonoidSpec.of(MonoidType.INTEGER_PRODUCT, 0),
        MonoidSpec.of(MonoidType.INTEGER_PRODUCT, 1),
        ResettingSum.ofDoubles(false),
        ResettingSum.ofIntegers(64, true, true),
        MonoidSpec.selection(true),
        MonoidSpec.selection(false));
  }

  /** Doubling stands for 2^33 rows that alternate 0 and 3, whose moments are geometric series. */
  @ParameterizedTest
  @CsvSource({"MEAN, 2", "SUM, 4", "VARIANCE, 3"})
  void weightsStayInRangeOverBillionsOfRows(Statistic statistic, double expected) {
    Monoid monoid = new Weighting(statistic, 0.5, 1L << 33, Set.of(Option.ADJUST)).spec().monoid();
    long[] state = new long[Monoid.MAX_WORDS];
    long[] next = new long[Monoid.MAX_WORDS];
    for (double x : new double[] {0, 3}) {
      HeldTerms terms = new HeldTerms();
      terms.setReal(0, x);
      monoid.lift(terms, next);
      monoid.combine(state, next, state);
    }

    for (int doubling = 0; doubling < 32; doubling++) {
      assertThat(monoid.finish(state, next)).isEqualTo(Monoid.Outcome.NULL);
      monoid.combine(state, state.clone(), state);
    }

    assertThat(monoid.finish(state, next)).isEqualTo(Monoid.Outcome.VALUE);
    assertThat(longBitsToDouble(next[0])).isCloseTo(expected, within(1e-14));
  }

  @Test
  void everyMonoidIsListed() {
    assertThat(monoids().map(MonoidSpec::type).distinct())
        .containsExactlyInAnyOrder(MonoidType.values());
  }

  @ParameterizedTest
  @MethodSource("monoids")
  void anyGroupingGivesTheSameResult(MonoidSpec spec) {
    Random random = new Random(spec.type().ordinal());
    for (int round = 0; round < 200; round++) {
      Rows rows = new Rows(random);
      Monoid monoid = spec.monoid().over(rows);
      int count = 1 + random.nextInt(ROWS);
      long[] inOrder = new long[Monoid.MAX_WORDS];
      for (int row = 0; row < count; row++) {
        monoid.combine(inOrder, rows.lift(monoid, row), inOrder);
      }
      long[] grouped = group(monoid, rows, 0, count, random);

      if (!spec.type().isAssociative() && Monoid.isDoubtful(grouped)) {
        continue;
      }
      long[] expected = new long[Monoid.MAX_RESULTS];
      long[] actual = new long[Monoid.MAX_RESULTS];
      assertThat(monoid.finish(grouped, actual)).isEqualTo(monoid.finish(inOrder, expected));
      for (int i = 0; i < actual.length; i++) {
        if (monoid.isExact() || actual[i] == expected[i]) {
          assertThat(actual[i]).isEqualTo(expected[i]);
        } else {
          double value = longBitsToDouble(expected[i]);
          assertThat(longBitsToDouble(actual[i]))
              .isCloseTo(value, within(1e-11 * (1 + Math.abs(value))));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("monoids")
  void theIdentityChangesNothing(MonoidSpec spec) {
    Random random = new Random(1);
    Rows rows = new Rows(random);
    Monoid monoid = spec.monoid().over(rows);
    long[] state = group(monoid, rows, 0, ROWS, random);
    long[] before = new long[Monoid.MAX_WORDS];
    long[] after = new long[Monoid.MAX_WORDS];
    monoid.combine(new long[Monoid.MAX_WORDS], state, before);
    monoid.combine(state, new long[Monoid.MAX_WORDS], after);
    assertThat(Monoid.isIdentity(state)).isFalse();
    assertThat(before).isEqualTo(state).isEqualTo(after);
  }

  /** The factors often lead to exactly 2^63, which a long holds with only one of its signs. */
  @Test
  void anIntegerProductOverflowsWhereARunningOneDoes() {
    Monoid monoid = MonoidSpec.of(MonoidType.INTEGER_PRODUCT, 1).monoid();
    long[] factors = {0, 1, -1, -1, 2, -2, 3, 1L << 31, -1L << 32, 1L << 62, Long.MIN_VALUE};
    Random random = new Random(3);
    for (int round = 0; round < 20_000; round++) {
      List<long[]> states = new ArrayList<>();
      BigInteger product = BigInteger.ONE;
      boolean fits = true;
      for (int i = random.nextInt(5); i >= 0; i--) {
        long factor = factors[random.nextInt(factors.length)];
        product = product.multiply(BigInteger.valueOf(factor));
        fits &= product.bitLength() < 64;
        HeldTerms terms = new HeldTerms();
        terms.setInteger(0, factor, factor >> 63);
        states.add(new long[Monoid.MAX_WORDS]);
        monoid.lift(terms, states.get(states.size() - 1));
      }
      while (states.size() > 1) {
        int at = random.nextInt(states.size() - 1);
        monoid.combine(states.get(at), states.remove(at + 1), states.get(at));
      }
      long[] result = new long[Monoid.MAX_RESULTS];
      assertThat(monoid.finish(states.get(0), result))
          .isEqualTo(fits ? Monoid.Outcome.VALUE : Monoid.Outcome.OVERFLOW);
      assertThat(result[0]).isEqualTo(product.longValue());
    }
  }

  @Test
  void portableFunctionsAreWithinThreeUnitsOfJavas() {
    Random random = new Random(2);
    for (int i = 0; i < 100_000; i++) {
      double x = Math.exp(random.nextDouble(-45, Math.log(750)));
      assertThat(PortableMath.exp(-x))
          .isCloseTo(StrictMath.exp(-x), within(3 * Math.ulp(StrictMath.exp(-x))));
      assertThat(PortableMath.exp2(-x))
          .isCloseTo(StrictMath.pow(2, -x), within(2 * Math.ulp(StrictMath.pow(2, -x))));
      double rest = -StrictMath.expm1(-x * StrictMath.log(2));
      assertThat(PortableMath.oneLessExp2(-x)).isCloseTo(rest, within(4 * Math.ulp(rest)));
      assertThat(PortableMath.log1p(x * x * x))
          .isCloseTo(
              StrictMath.log1p(x * x * x), within(3 * Math.ulp(StrictMath.log1p(x * x * x))));
    }
    assertThat(
            DoubleStream.of(0, Double.NEGATIVE_INFINITY, Double.NaN)
                .map(PortableMath::exp)
                .toArray())
        .containsExactly(1, 0, Double.NaN);
  }

  /**
   * A random tree of merges. The output is each of the operands in turn, as callers may have it.
   */
  private static long[] group(Monoid monoid, Rows rows, int from, int to, Random random) {
    if (to - from == 1) {
      return rows.lift(monoid, from);
    }
    int middle = random.nextInt(from + 1, to);
    long[] left = group(monoid, rows, from, middle, random);
    long[] right = group(monoid, rows, middle, to, random);
    long[] out = random.nextBoolean() ? left : right;
    monoid.combine(left, right, out);
    return out;
  }

  /** Integers that overflow when added, reals near one, and some NULLs. */
  private static final class Rows implements RowTerms {
    private final long[] seeds;
    private int row;

    Rows(Random random) {
      seeds = random.longs(ROWS).toArray();
    }

    long[] lift(Monoid monoid, int position) {
      row = position;
      long[] state = new long[Monoid.MAX_WORDS];
      if (!monoid.skips(this)) {
        monoid.lift(this, state);
      }
      return state;
    }

    @Override
    public long position() {
      return row;
    }

    @Override
    public int compare(long position, long other) {
      return Long.compare(seeds[(int) position] % 5, seeds[(int) other] % 5);
    }

    @Override
    public boolean isNull(int argument) {
      return argument == 0 && hasNull();
    }

    @Override
    public boolean hasNull() {
      return seeds[row] % 7 == 0;
    }

    @Override
    public double real(int argument) {
      return new SplittableRandom(seeds[row] + argument).nextDouble(-1.3, 1.3);
    }

    @Override
    public long low(int argument) {
      return seeds[row] >> 2;
    }

    @Override
    public long high(int argument) {
      return seeds[row] >> 63;
    }
  }
}
