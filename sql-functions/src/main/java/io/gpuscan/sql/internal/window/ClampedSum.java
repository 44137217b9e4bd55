package io.gpuscan.sql.internal.window;

import static java.lang.Double.doubleToRawLongBits;

import io.gpuscan.arrow.internal.monoid.ClampSpec;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Scala;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/**
 * A running total that is held between bounds at every row:
 *
 * <pre>SELECT gpu_clamped_cumsum(x, 0, capacity) OVER (ORDER BY t) FROM d</pre>
 */
final class ClampedSum {
  private static final List<String> OPERANDS = List.of("low", "high", "initial");

  private ClampedSum() {}

  static SqlFunction function() {
    return new Example("x, 0, 10", "(1, 7), (2, 7), (3, -4), (4, -9)", "7", "10", "6", "0")
        .of(
            "gpu_clamped_cumsum",
            List.of(
                Parameter.required(
                    "x", "a number or an interval; a row where it is NULL is skipped"),
                Parameter.required("low", "the row's lower bound, or NULL for none"),
                Parameter.required("high", "the row's upper bound, or NULL for none"),
                Parameter.omissible(
                    "initial", "the total before the first row; 0 if it is absent or NULL")),
            "A running total that stays between low and high. Each result is least(greatest(previous result + x, low), high).",
            ClampedSum::bind);
  }

  private static Expression bind(Call call) {
    DataType type = resultType(call);
    List<Expression> children = new ArrayList<>(List.of(operand(call, "x", type)));
    List<Integer> read = new ArrayList<>(List.of(0));
    ClampSpec spec = new ClampSpec();
    for (String name : OPERANDS) {
      Expression operand = operand(call, name, type);
      Object value = operand.foldable() ? operand.eval(null) : null;
      OptionalLong word = value == null ? OptionalLong.empty() : word(value, operand.dataType());
      if (word.isPresent()) {
        spec.constant(word.getAsLong());
      } else if (operand.foldable() && value == null) {
        spec.absent();
      } else {
        spec.argument();
        read.add(children.size());
      }
      children.add(operand);
    }
    return MonoidAggregate.of(
        call.name(), new MonoidAggregate.Fold(monoid(spec, type), read, type), children);
  }

  private static MonoidSpec monoid(ClampSpec spec, DataType type) {
    boolean lenient = !SQLConf.get().ansiEnabled() && !(type instanceof AnsiIntervalType);
    if (type instanceof DecimalType decimal) {
      return spec.ofDecimals(decimal.precision(), lenient);
    }
    return type instanceof DoubleType
        ? spec.ofDoubles()
        : spec.ofIntegers(8 * type.defaultSize(), lenient);
  }

  /**
   * The type of sum(x), widened if a bound or the initial value has a fraction that it cannot hold.
   */
  private static DataType resultType(Call call) {
    DataType x = call.argument("x").dataType();
    boolean interval = x instanceof AnsiIntervalType;
    DataType type =
        interval || x instanceof NumericType
            ? new Sum(call.argument("x")).dataType()
            : call.real("x").dataType();
    for (String name : OPERANDS.stream().filter(call::has).toList()) {
      DataType other = call.argument(name).dataType();
      if (interval ? other.getClass() != x.getClass() : !(other instanceof NumericType)) {
        throw call.badType(name, interval ? "an interval of the same kind as x" : "a number");
      }
      type = widened(type, other);
    }
    return type;
  }

  private static DataType widened(DataType type, DataType other) {
    if (type instanceof AnsiIntervalType && !type.equals(other)) {
      return type instanceof DayTimeIntervalType
          ? DayTimeIntervalType.apply()
          : YearMonthIntervalType.apply();
    } else if (type instanceof DoubleType
        || other instanceof DoubleType
        || other instanceof FloatType) {
      return DataTypes.DoubleType;
    }
    DecimalType held = type instanceof DecimalType decimal ? decimal : new DecimalType(20, 0);
    if (other instanceof DecimalType decimal && decimal.scale() > held.scale()) {
      int precision = held.precision() - held.scale() + decimal.scale();
      return new DecimalType(Math.min(precision, DecimalType.MAX_PRECISION()), decimal.scale());
    }
    return type;
  }

  /**
   * An operand in a type that the engines can read for this result. They widen as they read, so
   * most need no cast. Any cast is an ANSI one, since a NULL from a failed cast would remove a
   * bound.
   */
  private static Expression operand(Call call, String name, DataType type) {
    Expression operand = call.argument(name);
    DataType own = operand.dataType();
    if (type instanceof DoubleType) {
      return call.real(name);
    }
    boolean fits =
        type instanceof DecimalType wide
            ? own instanceof DecimalType narrow
                && narrow.scale() == wide.scale()
                && narrow.precision() <= wide.precision()
            : own instanceof IntegralType || own instanceof AnsiIntervalType;
    return fits || !call.has(name)
        ? operand
        : new Cast(operand, type, Scala.none(), EvalMode.ANSI());
  }

  private static OptionalLong word(Object value, DataType type) {
    if (value instanceof Decimal decimal) {
      BigInteger unscaled = MonoidAggregate.unscaled(decimal, type);
      return unscaled.bitLength() < 64
          ? OptionalLong.of(unscaled.longValue())
          : OptionalLong.empty();
    }
    return OptionalLong.of(
        value instanceof Double real ? doubleToRawLongBits(real) : ((Number) value).longValue());
  }
}
