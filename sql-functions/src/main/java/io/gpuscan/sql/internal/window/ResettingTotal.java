package io.gpuscan.sql.internal.window;

import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.ResettingSum;
import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RoundCeil;
import org.apache.spark.sql.catalyst.expressions.RoundFloor;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;

/**
 * A running total that starts again at a threshold:
 *
 * <pre>SELECT gpu_resetting_cumsum(weight, 100, before => true) OVER (ORDER BY t) FROM d</pre>
 */
final class ResettingTotal {
  /** A type for a floating threshold. It holds any long, and enough of a fraction to round it. */
  private static final DecimalType WIDE = new DecimalType(38, 18);

  private ResettingTotal() {}

  static SqlFunction function() {
    return new Example("x, 10", "(1, 7), (2, 7), (3, 4), (4, 6), (5, 1)", "7", "14", "4", "10", "1")
        .of(
            "gpu_resetting_cumsum",
            List.of(
                Parameter.required(
                    "x", "a number or an interval; a row where it is NULL is skipped"),
                Parameter.required("threshold", "the row's threshold, or NULL for none"),
                Parameter.optional(
                    "before",
                    "if true, it starts again at the row that would take it over the threshold; the default is false",
                    false)),
            "A running total that starts again from 0 once it has reached the threshold.",
            ResettingTotal::bind);
  }

  private static Expression bind(Call call) {
    Expression x = call.argument("x");
    boolean summable =
        x.dataType() instanceof NumericType || x.dataType() instanceof AnsiIntervalType;
    DataType type = summable ? new Sum(x).dataType() : DataTypes.DoubleType;
    boolean before = call.flag("before");
    List<Expression> children =
        List.of(
            type instanceof DoubleType ? call.real("x") : x,
            threshold(call, type, before),
            Trees.literal(before));
    return MonoidAggregate.of(
        call.name(), new MonoidAggregate.Fold(monoid(type, before), List.of(0, 1), type), children);
  }

  private static MonoidSpec monoid(DataType type, boolean before) {
    boolean lenient = !SQLConf.get().ansiEnabled() && !(type instanceof AnsiIntervalType);
    if (type instanceof DecimalType decimal) {
      return ResettingSum.ofDecimals(decimal.precision(), before, lenient);
    }
    return type instanceof DoubleType
        ? ResettingSum.ofDoubles(before)
        : ResettingSum.ofIntegers(8 * type.defaultSize(), before, lenient);
  }

  /**
   * The threshold in the type of the total. A finer one is rounded up or down, whichever leaves
   * every comparison with a total unchanged.
   */
  private static Expression threshold(Call call, DataType type, boolean before) {
    Expression threshold = call.argument("threshold");
    DataType own = threshold.dataType();
    if (!call.has("threshold")) {
      return new Literal(null, type);
    } else if (type instanceof AnsiIntervalType) {
      if (own.getClass() != type.getClass()) {
        throw call.badType("threshold", "an interval of the same kind as x");
      }
      return threshold;
    } else if (!(own instanceof NumericType)) {
      throw call.badType("threshold", "a number");
    } else if (type instanceof DoubleType) {
      return call.real("threshold");
    }
    if (own instanceof DoubleType || own instanceof FloatType) {
      threshold = strictly(threshold, WIDE);
    }
    int scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
    if (threshold.dataType() instanceof DecimalType decimal && decimal.scale() > scale) {
      Expression digits = Trees.literal(scale);
      threshold = before ? new RoundFloor(threshold, digits) : new RoundCeil(threshold, digits);
    }
    return strictly(threshold, type);
  }

  /** An ANSI cast, because a NULL from a failed cast would silently mean no threshold. */
  private static Expression strictly(Expression value, DataType type) {
    return value.dataType().equals(type)
        ? value
        : new Cast(value, type, Scala.none(), EvalMode.ANSI());
  }
}
