package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.Holistic;
import io.gpuscan.arrow.internal.function.Holistic.Quantile;
import io.gpuscan.arrow.internal.function.Holistic.Rounding;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.MultiplyDTInterval;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileDisc;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;

/**
 * Translates percentiles. An engine picks the neighbouring values, and an expression interpolates
 * between them with the roundings of the running Spark.
 */
final class PercentileTranslator {
  /** The most digits that a double always holds. */
  private static final int DOUBLE_DIGITS = 15;

  /** Pairs of values on which the formulas differ, in rounding or in overflow. */
  private static final List<List<Double>> TELLING_PAIRS =
      List.of(
          List.of(3e17, 3e17 + 64),
          List.of(-1.7e308, 1.7e308),
          List.of(0.1, 0.7),
          List.of(1.0 / 3, 9e9));

  /** How a version of Spark interpolates. */
  private enum Formula {
    /** Up to Spark 4.2. */
    WEIGHTS,
    DIFFERENCE;

    Expression between(Expression low, Expression high, Expression count, double fraction) {
      Expression place =
          new Multiply(real(new Subtract(count, Trees.literal(1L))), Trees.literal(fraction));
      Expression below = real(Trees.cast(place, DataTypes.LongType));
      Expression past = new Subtract(place, below);
      if (this == DIFFERENCE) {
        return new Add(low, new Multiply(past, new Subtract(high, low)));
      }
      Expression left = new Subtract(new Add(below, Trees.literal(1.0)), place);
      return new Add(new Multiply(left, low), new Multiply(past, high));
    }
  }

  private final Expression function;
  private final Expression value;
  private final Frame frame;
  private final ToIntFunction<Expression> columns;
  private final List<Double> fractions;

  PercentileTranslator(Expression function, Frame frame, ToIntFunction<Expression> columns)
      throws Unsupported {
    this.function = function;
    this.frame = frame;
    this.columns = columns;
    value = function.children().head();
    Object given = FrameTranslator.constant(function.children().apply(1));
    fractions =
        given instanceof ArrayData array
            ? Arrays.stream(array.toDoubleArray()).boxed().toList()
            : List.of((Double) given);
    if (fractions.isEmpty() || fractions.contains(Double.NaN)) {
      throw new Unsupported(
          "the percentage is NaN or an empty array", "Give at least one number from 0 to 1");
    }
  }

  Translation translate() throws Unsupported {
    if (function instanceof PercentileDisc disc) {
      return discrete(disc);
    }
    return function instanceof Percentile exact ? continuous(exact) : approximate();
  }

  private Translation continuous(Percentile exact) throws Unsupported {
    Expression frequency = exact.frequencyExpression();
    if (!frequency.foldable()
        || !(frequency.eval(null) instanceof Number each && each.longValue() == 1)) {
      throw new Unsupported(
          "percentiles with a frequency are not accelerated",
          "Leave out the third argument if every row has the same weight");
    }
    Formula formula = formula(exact.reverse());
    return exactly(
        List.of(Rounding.DOWN, Rounding.UP),
        exact.reverse(),
        (parts, i) -> {
          Expression low = parts.get(1 + 2 * i);
          Expression high = parts.get(2 + 2 * i);
          return new If(
              new EqualTo(low, high),
              asDouble(low),
              formula.between(asDouble(low), asDouble(high), parts.get(0), fractions.get(i)));
        });
  }

  private Translation discrete(PercentileDisc disc) throws Unsupported {
    return exactly(
        List.of(disc.legacyCalculation() ? Rounding.DOWN : Rounding.CUMULATIVE),
        disc.reverse(),
        (parts, i) -> asDouble(parts.get(1 + i)));
  }

  /** The function gives the double for one fraction, from all the engine's results. */
  private Translation exactly(
      List<Rounding> roundings,
      boolean descending,
      BiFunction<List<Attribute>, Integer, Expression> real)
      throws Unsupported {
    DataType type = value.dataType();
    boolean duration = type.equals(DayTimeIntervalType.apply());
    if (!duration && !(type instanceof NumericType)) {
      throw new Unsupported(
          "percentiles of " + type.sql() + " are not accelerated", "Cast the argument to a number");
    }
    Holistic picks = picks(roundings, descending);
    return new Translation(
        List.of(picks),
        resultTypes(picks, duration || isShortDecimal() ? DataTypes.LongType : type),
        parts ->
            assemble(
                parts,
                i ->
                    duration
                        ? new MultiplyDTInterval(
                            new Literal(1L, type), truncated(real.apply(parts, i)))
                        : real.apply(parts, i)));
  }

  /** Spark's sketch keeps every value of a frame that has fewer rows than half its accuracy. */
  private Translation approximate() throws Unsupported {
    long accuracy = ((Number) FrameTranslator.constant(function.children().apply(2))).longValue();
    if (!(frame.lower() instanceof Bound.Rows lower
        && frame.upper() instanceof Bound.Rows upper
        && 2 * (upper.offset() - lower.offset() + 1) < accuracy)) {
      throw new Unsupported(
          "it is accelerated only over a ROWS frame of fewer than %d rows, which is half its accuracy"
              .formatted((accuracy + 1) / 2),
          "Use Spark SQL's percentile, which is exact and is accelerated over any frame");
    }
    DataType type = value.dataType();
    boolean real = type instanceof DoubleType || type instanceof FloatType;
    if (!real && !(type instanceof IntegralType)) {
      throw new Unsupported(
          "approximate percentiles of " + type.sql() + " are not accelerated",
          "Convert the argument to BIGINT or DOUBLE");
    }
    Holistic picks = picks(List.of(Rounding.CUMULATIVE), false);
    if (real && ((Double) Probe.evaluate(function, List.of(1.0, Double.NaN), 0.0)).isNaN()) {
      return forgettingLoneNumber(picks);
    }
    // The sketch holds doubles, so it rounds a long.
    return new Translation(
        List.of(picks),
        resultTypes(picks, type),
        parts ->
            assemble(
                parts,
                i ->
                    type instanceof LongType
                        ? truncated(real(parts.get(1 + i)))
                        : parts.get(1 + i)));
  }

  /** Spark's sketch loses its least value if the next is NaN. */
  private Translation forgettingLoneNumber(Holistic picks) {
    DataType type = value.dataType();
    Expression number = new If(new IsNaN(value), new Literal(null, type), value);
    Aggregate numbers =
        new Aggregate(
            MonoidSpec.of(MonoidType.COUNT),
            frame,
            List.of(columns.applyAsInt(number)),
            List.of(ColumnType.INT64),
            false);
    List<DataType> types = resultTypes(picks, type);
    types.add(DataTypes.LongType);
    Expression one = Trees.literal(1L);
    return new Translation(
        List.of(picks, numbers),
        types,
        parts -> {
          Expression lone =
              new And(
                  new GreaterThan(parts.get(0), one),
                  new EqualTo(parts.get(parts.size() - 1), one));
          return assemble(
              parts,
              i -> new If(lone, Trees.cast(Trees.literal(Double.NaN), type), parts.get(1 + i)));
        });
  }

  private Holistic picks(List<Rounding> roundings, boolean descending) {
    List<Quantile> quantiles =
        fractions.stream()
            .flatMap(
                fraction ->
                    roundings.stream()
                        .map(rounding -> new Quantile(fraction, rounding, descending)))
            .toList();
    return new Holistic.Quantiles(
        frame, columns.applyAsInt(value), Encoding.of(value.dataType()).columnType(), quantiles);
  }

  private static List<DataType> resultTypes(Holistic picks, DataType picked) {
    List<DataType> types = new ArrayList<>(Collections.nCopies(picks.resultTypes().size(), picked));
    types.set(0, DataTypes.LongType);
    return types;
  }

  /** One value or an array of them, which is NULL for a frame with no values. */
  private Expression assemble(List<Attribute> parts, IntFunction<Expression> atFraction) {
    if (!(function.dataType() instanceof ArrayType)) {
      return new If(
          new IsNull(parts.get(1)), new Literal(null, function.dataType()), atFraction.apply(0));
    }
    List<Expression> elements =
        IntStream.range(0, fractions.size())
            .<Expression>mapToObj(i -> new KnownNotNull(atFraction.apply(i)))
            .toList();
    return new If(
        new IsNull(parts.get(1)),
        new Literal(null, function.dataType()),
        new CreateArray(seq(elements), false));
  }

  private Formula formula(boolean descending) throws Unsupported {
    double fraction = 0.3;
    for (Formula formula : Formula.values()) {
      if (TELLING_PAIRS.stream()
          .allMatch(
              pair -> {
                Expression first = Trees.literal(pair.get(descending ? 1 : 0));
                Expression second = Trees.literal(pair.get(descending ? 0 : 1));
                Object ours =
                    formula.between(first, second, Trees.literal(2L), fraction).eval(null);
                return ours.equals(Probe.evaluate(function, pair, fraction));
              })) {
        return formula;
      }
    }
    throw Unsupported.onThisSpark("interpolates percentiles");
  }

  /** Its digits and its power of ten are both exact as doubles, so one division rounds it right. */
  private boolean isShortDecimal() {
    return value.dataType() instanceof DecimalType decimal
        && decimal.precision() <= DOUBLE_DIGITS
        && decimal.scale() >= 0;
  }

  private Expression asDouble(Expression picked) {
    if (!isShortDecimal()) {
      return real(picked);
    }
    int scale = ((DecimalType) value.dataType()).scale();
    return new Divide(real(picked), Trees.literal(BigDecimal.TEN.pow(scale).doubleValue()));
  }

  private static Expression real(Expression number) {
    return Trees.cast(number, DataTypes.DoubleType);
  }

  private static Expression truncated(Expression real) {
    return new Cast(real, DataTypes.LongType, Scala.none(), EvalMode.LEGACY());
  }
}
