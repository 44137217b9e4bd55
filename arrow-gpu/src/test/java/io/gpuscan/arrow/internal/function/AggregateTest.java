package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.monoid.Bitwise;
import io.gpuscan.arrow.internal.monoid.ClampSpec;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.arrow.internal.monoid.Weighting;
import io.gpuscan.arrow.internal.monoid.Weighting.Option;
import io.gpuscan.arrow.internal.monoid.Weighting.Statistic;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every monoid over every kind of frame: against a plain fold, and bit for bit across engines. */
class AggregateTest extends EngineFixture {
  private static final List<ColumnType> TYPES =
      List.of(
          ColumnType.INT32,
          ColumnType.INT32,
          ColumnType.INT64,
          ColumnType.FLOAT64,
          ColumnType.FLOAT64);
  private static final int KEY = 0;
  private static final int TIME = 1;
  private static final int WHOLE = 2;
  private static final int REAL = 3;
  private static final int FACTOR = 4;
  private static final List<Frame> FRAMES =
      List.of(
          new Frame(Bound.KEY_EDGE, rows(0)),
          new Frame(Bound.KEY_EDGE, rows(-1)),
          new Frame(Bound.KEY_EDGE, rows(1500)),
          new Frame(Bound.KEY_EDGE, Bound.PEER_EDGE),
          Frame.WHOLE,
          new Frame(rows(0), Bound.KEY_EDGE),
          new Frame(Bound.PEER_EDGE, Bound.KEY_EDGE),
          new Frame(rows(-3), rows(2)),
          new Frame(rows(-16), rows(0)),
          new Frame(rows(5), rows(300)),
          new Frame(rows(-5000), rows(-17)),
          new Frame(shift(-40), shift(7)));

  /** A monoid, and its first result from the previous one and the next row. */
  private record Case(
      MonoidSpec monoid,
      List<Integer> arguments,
      ColumnType type,
      BiFunction<Object, Object[], Object> step) {
    Aggregate over(Frame frame) {
      return new Aggregate(monoid, frame, arguments, List.of(type), false);
    }
  }

  private static final List<Case> CASES =
      List.of(
          whole(MonoidSpec.of(MonoidType.WRAPPING_SUM), Long::sum),
          whole(MonoidSpec.of(MonoidType.CHECKED_SUM, Long.MAX_VALUE), Math::addExact),
          whole(MonoidSpec.decimalSum(18), Long::sum),
          whole(MonoidSpec.of(MonoidType.INTEGER_PRODUCT, 0), (a, b) -> a * b),
          whole(MonoidSpec.extreme(false, true), Math::max),
          whole(MonoidSpec.extreme(false, false), Math::min),
          whole(MonoidSpec.bitwise(Bitwise.Gate.AND), (a, b) -> a & b),
          whole(MonoidSpec.bitwise(Bitwise.Gate.OR), (a, b) -> a | b),
          whole(MonoidSpec.bitwise(Bitwise.Gate.XOR), (a, b) -> a ^ b),
          real(MonoidSpec.of(MonoidType.DOUBLE_SUM), REAL, Double::sum),
          real(MonoidSpec.of(MonoidType.PRODUCT), FACTOR, (a, b) -> a * b),
          real(MonoidSpec.extreme(true, true), REAL, Math::max),
          real(MonoidSpec.extreme(true, false), REAL, Math::min),
          real(
              MonoidSpec.of(MonoidType.LOG_SUM_EXP),
              REAL,
              (a, b) -> Math.log(Math.exp(a) + Math.exp(b))),
          real(MonoidSpec.ewma(0.25, false), REAL, (y, x) -> 0.75 * y + 0.25 * x),
          new Case(
              MonoidSpec.of(MonoidType.COUNT),
              List.of(WHOLE),
              ColumnType.INT64,
              (n, row) -> (Long) n + 1),
          new Case(
              MonoidSpec.of(MonoidType.RECURRENCE),
              List.of(FACTOR, REAL),
              ColumnType.FLOAT64,
              (y, row) ->
                  y == null ? row[REAL] : (Double) row[FACTOR] * (Double) y + (Double) row[REAL]));

  private static Case whole(MonoidSpec monoid, BinaryOperator<Long> step) {
    return new Case(
        monoid,
        List.of(WHOLE),
        ColumnType.INT64,
        (y, row) -> y == null ? row[WHOLE] : step.apply((Long) y, (Long) row[WHOLE]));
  }

  private static Case real(MonoidSpec monoid, int column, BinaryOperator<Double> step) {
    return new Case(
        monoid,
        List.of(column),
        ColumnType.FLOAT64,
        (y, row) -> y == null ? row[column] : step.apply((Double) y, (Double) row[column]));
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 1",
    "9, 3, 2",
    "257, 40, 3",
    "1024, 9999, 1",
    "1025, 9999, 9999",
    "2048, 1, 1",
    "2049, 9999, 1",
    "6145, 3000, 700",
    "20001, 99999, 5",
    "20001, 100, 2"
  })
  void matchesAPlainFold(int count, int rowsPerKey, int rowsPerTie) {
    List<Object[]> rows = table(count, rowsPerKey, rowsPerTie);
    Table table = table(TYPES, rows);
    Random random = new Random(count);
    for (Frame frame : FRAMES) {
      Evaluated actual =
          evaluate(spec(CASES.stream().<WindowFunction>map(c -> c.over(frame)).toList()), table);
      assertThat(actual.failure()).isEmpty();
      // The rows at both ends, around the blocks' edges, and some others.
      IntStream checked =
          IntStream.concat(
              IntStream.of(0, 1, 15, 16, 17, 1023, 1024, 2047, 2048, count - 2, count - 1),
              random.ints(20, 0, count));
      for (int row : checked.filter(at -> at >= 0 && at < count).toArray()) {
        List<Object[]> inFrame =
            IntStream.range(0, count)
                .filter(other -> contains(frame, rows, row, other))
                .mapToObj(rows::get)
                .toList();
        for (int f = 0; f < CASES.size(); f++) {
          Object expected = fold(CASES.get(f), inFrame);
          Object got = value(actual.outputs().get(f).source(), row);
          if (!(got instanceof Double x
              && expected instanceof Double y
              && Math.abs(x - y) <= 1e-9 * (1 + Math.abs(y)))) {
            assertThat(got)
                .as("%s over %s at row %d", CASES.get(f).monoid, frame, row)
                .isEqualTo(expected);
          }
        }
      }
    }
  }

  /** The wild terms make states doubtful, and bring out NaN, infinities and subnormals. */
  @ParameterizedTest
  @CsvSource({"5000, 99999, false", "5000, 99999, true", "9000, 2500, false", "9000, 2500, true"})
  void bitsAreTheSameOnEitherEngineAndInPagedColumns(int count, int rowsPerKey, boolean wild) {
    List<Object[]> rows = table(count, rowsPerKey, 3);
    Random random = new Random(count);
    double[] odd = {
      1e308,
      1e308,
      -1e308,
      -1e308,
      1e-310,
      1e200,
      1e-200,
      -0.0,
      Double.NaN,
      Double.POSITIVE_INFINITY
    };
    for (int i = 0; wild && i < count / 40; i++) {
      int at = random.nextInt(count);
      // The last two come late, or they would hide all the rest from a running frame.
      rows.get(at)[REAL + random.nextInt(2)] =
          odd[random.nextInt(at < count * 0.9 ? odd.length - 2 : odd.length)];
    }
    boolean oneKey = rows.get(count - 1)[KEY].equals(rows.get(0)[KEY]);
    Table table = table(TYPES, rows);
    for (Frame frame : FRAMES) {
      List<WindowFunction> functions = new ArrayList<>();
      CASES.stream()
          .filter(c -> c.type == ColumnType.FLOAT64)
          .forEach(c -> functions.add(c.over(frame)));
      functions.removeIf(f -> wild && !frame.startsAtKeyEdge() && f.arguments().size() == 2);
      functions.add(moments(MonoidSpec.of(MonoidType.MOMENTS), frame, 2, REAL));
      functions.add(moments(MonoidSpec.of(MonoidType.HIGHER_MOMENTS), frame, 4, REAL));
      functions.add(moments(MonoidSpec.of(MonoidType.CO_MOMENTS), frame, 4, REAL, FACTOR));
      functions.add(moments(MonoidSpec.of(MonoidType.CO_MOMENTS, 1), frame, 4, REAL, FACTOR));
      functions.addAll(seriesFunctions(frame, wild));
      WindowSpec spec = spec(functions);
      Evaluated actual = evaluate(spec, table);
      Evaluated other =
          oneKey
              ? evaluatePaged(spec, table)
              : on(CpuEngine.get(), spec, table, step -> step.evaluate(Carry.NONE));
      for (int output = 0; output < actual.outputs().size(); output++) {
        assertThat(bits(actual, output))
            .as("result %d over %s", output, frame)
            .isEqualTo(bits(other, output));
      }
    }
  }

  private static Aggregate moments(
      MonoidSpec monoid, Frame frame, int results, Integer... arguments) {
    return new Aggregate(
        monoid, frame, List.of(arguments), Collections.nCopies(results, ColumnType.FLOAT64), false);
  }

  /** Each statistic under each kind of clock, and the clamped sums. */
  private static List<Aggregate> seriesFunctions(Frame frame, boolean wild) {
    List<Set<Option>> choices =
        List.of(
            Set.of(Option.ADJUST),
            Set.of(Option.BIAS),
            Set.of(Option.ADJUST, Option.IGNORE_NULLS),
            Set.of(Option.TIMED),
            Set.of(Option.TIMED, Option.REAL_TIME, Option.ADJUST));
    List<Aggregate> functions = new ArrayList<>();
    for (Statistic statistic : Statistic.values()) {
      // A frame whose start moves merges the same states, at many times the cost.
      for (Set<Option> options :
          frame.startsAtKeyEdge()
              ? choices
              : List.of(choices.get(statistic.ordinal() % choices.size()))) {
        List<Integer> arguments =
            statistic.isPaired() ? List.of(REAL, FACTOR, TIME) : List.of(REAL, TIME);
        MonoidSpec monoid =
            new Weighting(statistic, options.contains(Option.TIMED) ? 1.7 : 0.02, 2, options)
                .spec();
        functions.add(new Aggregate(monoid, frame, arguments, List.of(ColumnType.FLOAT64), false));
      }
    }
    // Each tick of the time is a gap that takes the weights out of the range of a double.
    for (Statistic statistic : List.of(Statistic.COVARIANCE, Statistic.CORRELATION)) {
      MonoidSpec monoid = new Weighting(statistic, 0.0007, 2, Set.of(Option.TIMED)).spec();
      functions.add(
          new Aggregate(
              monoid, frame, List.of(REAL, FACTOR, TIME), List.of(ColumnType.FLOAT64), false));
    }
    if (!wild || frame.startsAtKeyEdge()) {
      MonoidSpec real =
          new ClampSpec().constant(Double.doubleToLongBits(-9)).argument().argument().ofDoubles();
      functions.add(
          new Aggregate(
              real, frame, List.of(REAL, TIME, FACTOR), List.of(ColumnType.FLOAT64), false));
    }
    MonoidSpec exact = new ClampSpec().constant(-1L << 35).absent().argument().ofDecimals(11, true);
    functions.add(
        new Aggregate(exact, frame, List.of(WHOLE, TIME), List.of(ColumnType.INT64), false));
    return functions;
  }

  @Test
  void aForwardSumOfOneBlockHasTheBitsOfALoop() {
    List<Object[]> rows = table(1024, 99999, 1);
    Case sum = real(MonoidSpec.of(MonoidType.DOUBLE_SUM), REAL, Double::sum);
    Column actual =
        evaluate(spec(List.of(sum.over(FRAMES.get(0)))), table(TYPES, rows))
            .outputs()
            .get(0)
            .source();
    for (int row = 0; row < rows.size(); row++) {
      assertThat(value(actual, row)).isEqualTo(fold(sum, rows.subList(0, row + 1)));
    }
  }

  /** The stated bound: (n - 1) units of rounding, times the sum of the magnitudes. */
  @Test
  void aMillionTermsGiveTheSameBitsWithinTheBound() {
    int count = Integer.getInteger("gpuscan.harmonicTerms", 1_000_000);
    Table table =
        table(
            TYPES,
            LongStream.rangeClosed(1, count)
                .mapToObj(i -> new Object[] {0L, i, 0L, 1.0 / i, 1.0})
                .toList());
    Case sum = real(MonoidSpec.of(MonoidType.DOUBLE_SUM), REAL, Double::sum);
    WindowSpec spec =
        spec(List.of(sum.over(FRAMES.get(0)), sum.over(new Frame(rows(0), Bound.KEY_EDGE))));
    Evaluated first = evaluate(spec, table);
    for (int run = 0; run < 5; run++) {
      Evaluated again = evaluate(spec, table);
      assertThat(
              Arrays.equals(bits(again, 0), bits(first, 0))
                  && Arrays.equals(bits(again, 1), bits(first, 1)))
          .isTrue();
    }

    for (int output = 0; output < 2; output++) {
      BigDecimal exact = BigDecimal.ZERO;
      for (int terms = 0; terms < count; terms++) {
        int row = output == 0 ? terms : count - 1 - terms;
        exact = exact.add(new BigDecimal(1.0 / (row + 1)));
        if (row % 997 == 0) {
          double error =
              exact
                  .subtract(new BigDecimal(first.outputs().get(output).source().real(row)))
                  .abs()
                  .doubleValue();
          assertThat(error).isLessThanOrEqualTo(terms * 0x1p-53 * exact.doubleValue());
        }
      }
    }
  }

  /**
   * Far from zero, where sums of squares would lose every digit. The bound is that of the manual.
   */
  @ParameterizedTest
  @ValueSource(ints = {2, 20, 700, 3000})
  void momentsMatchExactArithmetic(int width) {
    Random random = new Random(width);
    List<Object[]> rows = new ArrayList<>();
    for (long i = 0; i < 4000; i++) {
      rows.add(
          new Object[] {
            0L, i, 0L, i >= 3200 ? 0.1 : 1e9 + random.nextGaussian(), -1e6 + random.nextDouble()
          });
    }
    Frame frame = new Frame(width == 3000 ? Bound.KEY_EDGE : rows(1 - width), rows(0));
    Evaluated actual =
        evaluate(
            spec(
                List.of(
                    moments(MonoidSpec.of(MonoidType.MOMENTS), frame, 2, REAL),
                    moments(MonoidSpec.of(MonoidType.CO_MOMENTS), frame, 4, REAL, FACTOR))),
            table(TYPES, rows));
    for (int row = 1; row < 4000; row += 97) {
      List<Object[]> inFrame =
          rows.subList(frame.startsAtKeyEdge() ? 0 : Math.max(0, row + 1 - width), row + 1);
      // The outputs are n and xx, then n, xy, xx and yy.
      for (int[] sums :
          new int[][] {{1, REAL, REAL}, {3, REAL, FACTOR}, {4, REAL, REAL}, {5, FACTOR, FACTOR}}) {
        double xx = deviations(inFrame, sums[1], sums[1], true);
        double yy = deviations(inFrame, sums[2], sums[2], true);
        double scale =
            Math.sqrt(xx * deviations(inFrame, sums[2], sums[2], false))
                + Math.sqrt(yy * deviations(inFrame, sums[1], sums[1], false));
        assertThat(actual.outputs().get(sums[0]).source().real(row))
            .as("output %d at row %d", sums[0], row)
            .isCloseTo(
                deviations(inFrame, sums[1], sums[2], true),
                within(inFrame.size() * 0x1p-52 * scale));
      }
    }
  }

  /** The exact sum of the products of two columns, about their means or about zero. */
  private static double deviations(List<Object[]> rows, int a, int b, boolean centred) {
    BigDecimal products = BigDecimal.ZERO;
    BigDecimal aSum = BigDecimal.ZERO;
    BigDecimal bSum = BigDecimal.ZERO;
    for (Object[] row : rows) {
      products =
          products.add(new BigDecimal((Double) row[a]).multiply(new BigDecimal((Double) row[b])));
      aSum = aSum.add(new BigDecimal((Double) row[a]));
      bSum = bSum.add(new BigDecimal((Double) row[b]));
    }
    BigDecimal scaled = products.multiply(BigDecimal.valueOf(rows.size()));
    return (centred ? scaled.subtract(aSum.multiply(bSum)) : scaled).doubleValue() / rows.size();
  }

  private static long[] bits(Evaluated evaluated, int output) {
    Column column = evaluated.outputs().get(output).source();
    return LongStream.range(0, evaluated.rows())
        .map(row -> column.isValid(row) ? column.bits(row) : -1)
        .toArray();
  }

  private static Bound rows(long offset) {
    return new Bound.Rows(offset);
  }

  private static Bound shift(long offset) {
    return new Bound.Shifted(offset, offset >> 63, true);
  }

  private static WindowSpec spec(List<WindowFunction> functions) {
    return new WindowSpec(
        TYPES,
        new WindowKeys(
            List.of(SortKey.ascending(KEY)), List.of(SortKey.ascending(TIME)), List.of()),
        functions,
        List.of());
  }

  /** Sorted already, with keys and ties of random length. */
  private static List<Object[]> table(int count, int rowsPerKey, int rowsPerTie) {
    Random random = new Random(count);
    List<Object[]> rows = new ArrayList<>();
    long key = 0;
    long time = 0;
    for (int i = 0; i < count; i++) {
      key += rowsPerKey < 9999 && random.nextInt(rowsPerKey) == 0 ? 1 : 0;
      time += random.nextInt(rowsPerTie) == 0 ? 1 : 0;
      double factor = (random.nextBoolean() ? 1 : -1) * Math.exp(random.nextGaussian() / 500);
      Object[] row = {key, time, random.nextLong() >> 30, random.nextGaussian(), factor};
      if (random.nextInt(4) == 0) {
        row[WHOLE + random.nextInt(3)] = null;
      }
      rows.add(row);
    }
    return rows;
  }

  private static boolean contains(Frame frame, List<Object[]> rows, int row, int other) {
    return rows.get(row)[KEY].equals(rows.get(other)[KEY])
        && past(frame.lower(), rows, row, other) >= 0
        && past(frame.upper(), rows, row, other) <= 0;
  }

  /** How far another row lies beyond a bound of a row's frame. */
  private static long past(Bound bound, List<Object[]> rows, int row, int other) {
    if (bound instanceof Bound.Rows offset) {
      return other - row - offset.offset();
    }
    long later = (Long) rows.get(other)[TIME] - (Long) rows.get(row)[TIME];
    return bound == Bound.KEY_EDGE
        ? 0
        : later - (bound instanceof Bound.Shifted shift ? shift.low() : 0);
  }

  private static Object fold(Case aggregate, List<Object[]> rows) {
    Object result = aggregate.monoid.type() == MonoidType.COUNT ? 0L : null;
    for (Object[] row : rows) {
      if (row[aggregate.arguments.get(0)] != null
          && row[aggregate.arguments.get(aggregate.arguments.size() - 1)] != null) {
        result = aggregate.step.apply(result, row);
      }
    }
    return result;
  }
}
