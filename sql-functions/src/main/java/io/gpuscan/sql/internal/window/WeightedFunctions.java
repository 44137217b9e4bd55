package io.gpuscan.sql.internal.window;

import io.gpuscan.arrow.internal.monoid.Weighting;
import io.gpuscan.arrow.internal.monoid.Weighting.Option;
import io.gpuscan.arrow.internal.monoid.Weighting.Statistic;
import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * The exponentially weighted functions, whose options are those of pandas' {@code ewm}:
 *
 * <pre>SELECT gpu_ewm_std(x, halflife => INTERVAL 1 HOUR, time => t) OVER (ORDER BY t) FROM d</pre>
 */
final class WeightedFunctions {
  private static final double DAY_MICROS = 86_400e6;
  private static final String ALPHA = "a constant above 0 and at most 1";
  private static final String POSITIVE = "a constant above 0";
  private static final String ROWS = "(1, 8), (2, 4), (3, 0)";

  private static final List<Parameter> OPTIONS =
      List.of(
          Parameter.omissible(
              "alpha",
              "the smoothing factor, in (0, 1]; give exactly one of alpha, span, com and halflife"),
          Parameter.optional(
              "adjust",
              "if true (the default), each new value has a weight of 1; if false, the weights add up to 1",
              true),
          Parameter.omissible("span", "sets alpha to 2 / (span + 1)"),
          Parameter.omissible("com", "sets alpha to 1 / (com + 1)"),
          Parameter.omissible(
              "halflife", "the number of rows, or the time, after which a weight halves"),
          Parameter.omissible(
              "time", "a number, date or timestamp, to decay by elapsed time; it needs halflife"),
          Parameter.optional(
              "min_periods", "the result is NULL until there are this many values", 0),
          Parameter.optional(
              "ignore_nulls",
              "if true (the default), weights do not decay at a row with no value",
              true));

  private WeightedFunctions() {}

  static List<SqlFunction> all() {
    return List.of(
        function(
            "gpu_ewma",
            Statistic.MEAN,
            "The exponentially weighted mean, as pandas ewm(...).mean() gives it.",
            new Example("x, 0.5, adjust => false", ROWS, "8.0", "6.0", "3.0")),
        function(
            "gpu_ewm_sum",
            Statistic.SUM,
            "The exponentially weighted sum, as pandas ewm(...).sum() gives it.",
            new Example(
                "x, halflife => 10, time => t",
                "(0, 16), (10, 4), (40, 1)",
                "16.0",
                "12.0",
                "2.5")),
        function(
            "gpu_ewm_var",
            Statistic.VARIANCE,
            "The exponentially weighted variance, as pandas ewm(...).var() gives it.",
            new Example("x, span => 3, adjust => false, bias => true", ROWS, "0.0", "4.0", "11.0")),
        function(
            "gpu_ewm_std",
            Statistic.DEVIATION,
            "The square root of gpu_ewm_var.",
            new Example(
                "x, com => 1, adjust => false, bias => true", "(1, 8), (2, 4)", "0.0", "2.0")),
        function(
            "gpu_ewm_cov",
            Statistic.COVARIANCE,
            "The exponentially weighted covariance, as pandas ewm(...).cov() gives it.",
            new Example(
                "x, t, 0.5, adjust => false, bias => true", "(1, 8), (2, 4)", "0.0", "-1.0")),
        function(
            "gpu_ewm_corr",
            Statistic.CORRELATION,
            "The exponentially weighted correlation. It is NULL while x or y is constant.",
            new Example("x, t, 0.5, adjust => false", "(1, 8), (2, 4)", "NULL", "-1.0")));
  }

  private static SqlFunction function(
      String name, Statistic statistic, String summary, Example example) {
    List<Parameter> parameters = new ArrayList<>();
    parameters.add(Parameter.required("x", "a number; NULL, NaN and infinities are skipped"));
    if (statistic.isPaired()) {
      parameters.add(Parameter.required("y", "a number; a row counts only if it has both x and y"));
    }
    parameters.addAll(OPTIONS);
    if (takesBias(statistic)) {
      parameters.add(
          Parameter.optional(
              "bias", "if false (the default), the result is corrected for a small sample", false));
    }
    return example.of(name, parameters, summary, call -> bind(call, statistic));
  }

  private static boolean takesBias(Statistic statistic) {
    return statistic != Statistic.MEAN && statistic != Statistic.SUM;
  }

  private static Expression bind(Call call, Statistic statistic) {
    String decay = decayArgument(call);
    List<Expression> children = new ArrayList<>(List.of(call.real("x")));
    if (statistic.isPaired()) {
      children.add(call.real("y"));
    }
    Set<Option> options = EnumSet.noneOf(Option.class);
    double rate;
    if (call.has("time")) {
      Clock clock = clock(call);
      children.add(clock.time);
      rate = clock.halflife;
      options.add(Option.TIMED);
      if (clock.time.dataType() instanceof DoubleType) {
        options.add(Option.REAL_TIME);
      }
    } else {
      rate = alpha(call, decay);
    }
    List<Integer> read = IntStream.range(0, children.size()).boxed().toList();
    children.add(Trees.literal(rate));
    for (Option option : List.of(Option.ADJUST, Option.IGNORE_NULLS, Option.BIAS)) {
      if (option != Option.BIAS || takesBias(statistic)) {
        boolean chosen = call.flag(option.name().toLowerCase(Locale.ROOT));
        children.add(Trees.literal(chosen));
        if (chosen) {
          options.add(option);
        }
      }
    }
    Weighting weighting = new Weighting(statistic, rate, minPeriods(call), options);
    children.add(Trees.literal(weighting.minPeriods()));
    // The children make a column's default name, which for a plain mean is (x, alpha, adjust).
    List<Expression> shown = weighting.isPlainMean() ? children.subList(0, 3) : children;
    return MonoidAggregate.of(
        call.name(), new MonoidAggregate.Fold(weighting.spec(), read, DataTypes.DoubleType), shown);
  }

  /** The one argument that says how fast weights decay. */
  private static String decayArgument(Call call) {
    List<String> given = Stream.of("alpha", "span", "com", "halflife").filter(call::has).toList();
    if (given.size() > 1) {
      throw call.error(String.join(" and ", given) + " each set the decay. Keep only one of them.");
    } else if (call.has("time") && !call.has("halflife")) {
      throw call.error(
          "time needs halflife, in place of alpha, span or com. Pass halflife => ..., or leave time out.");
    } else if (given.isEmpty()) {
      throw call.error("alpha must be " + ALPHA + ", or else pass one of span, com and halflife.");
    }
    return given.get(0);
  }

  private static double alpha(Call call, String decay) {
    if (decay.equals("halflife")
        && call.argument(decay).dataType() instanceof DayTimeIntervalType) {
      throw call.error(
          "halflife is an interval, which needs time. Pass time => a date or timestamp, or a number of rows as halflife.");
    }
    return switch (decay) {
      case "alpha" -> number(call, decay, alpha -> alpha > 0 && alpha <= 1, ALPHA);
      case "span" -> 2 / (number(call, decay, span -> span >= 1, "a constant of at least 1") + 1);
      case "com" -> 1 / (number(call, decay, com -> com >= 0, "a constant of at least 0") + 1);
      default ->
          -StrictMath.expm1(-StrictMath.log(2) / number(call, decay, rows -> rows > 0, POSITIVE));
    };
  }

  /** A time that is stored as an integer or a double, and the half-life in the stored units. */
  private record Clock(Expression time, double halflife) {}

  private static Clock clock(Call call) {
    Expression time = call.argument("time");
    DataType type = time.dataType();
    if (type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType) {
      String expected =
          "a constant day-time interval above 0, such as INTERVAL 3 DAYS in SQL or timedelta(days=3) in Python, since time is a "
              + type.sql();
      long micros =
          (Long)
              call.constant(
                  "halflife",
                  DayTimeIntervalType.class::isInstance,
                  DayTimeIntervalType.apply(),
                  expected);
      if (micros <= 0) {
        throw call.badValue("halflife", expected);
      }
      return new Clock(time, type instanceof DateType ? micros / DAY_MICROS : micros);
    } else if (!(type instanceof NumericType)) {
      throw call.badType("time", "a number, a date or a timestamp");
    }
    double halflife =
        number(
            call,
            "halflife",
            span -> span > 0,
            "a constant number above 0 in the units of time, since time is a number");
    if (type instanceof DecimalType decimal && decimal.precision() <= Decimal.MAX_LONG_DIGITS()) {
      return new Clock(new UnscaledValue(time), halflife * StrictMath.pow(10, decimal.scale()));
    }
    return new Clock(type instanceof IntegralType ? time : call.real("time"), halflife);
  }

  private static long minPeriods(Call call) {
    String expected = "a constant integer of at least 0";
    long periods =
        (Long)
            call.constant(
                "min_periods", IntegralType.class::isInstance, DataTypes.LongType, expected);
    if (periods < 0) {
      throw call.badValue("min_periods", expected);
    }
    return periods;
  }

  private static double number(Call call, String name, DoublePredicate allowed, String expected) {
    double value =
        (Double) call.constant(name, NumericType.class::isInstance, DataTypes.DoubleType, expected);
    if (!Double.isFinite(value) || !allowed.test(value)) {
      throw call.badValue(name, expected);
    }
    return value;
  }
}
