package io.gpuscan.sql.internal.asof;

import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.interop.Trees;
import java.math.BigDecimal;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** The types that the times and the tolerance of an as-of join may have. */
public final class Times {
  private static final long MICROS_IN_A_DAY = 86_400_000_000L;

  private Times() {}

  public static boolean isTime(DataType type) {
    return type instanceof NumericType
        || type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }

  static DataType commonType(Call call) {
    Expression left = time(call, "left_time");
    Expression right = time(call, "right_time");
    DataType a = left.dataType();
    DataType b = right.dataType();
    if (a.equals(b)) {
      return a;
    } else if (!(a instanceof NumericType && b instanceof NumericType)) {
      throw call.error(
          "the times must be of one kind, but %s has type %s and %s has type %s. Cast one of them."
              .formatted(left.sql(), a.sql(), right.sql(), b.sql()));
    }
    return isReal(a) || isReal(b)
        ? DataTypes.DoubleType
        : TypeCoercion.findWiderTypeForTwo(a, b).get();
  }

  private static Expression time(Call call, String name) {
    Expression time = call.argument(name);
    if (!isTime(time.dataType())) {
      throw call.error(
          "a time must be a number, a date or a timestamp, but %s has type %s. Cast it, or pass another column."
              .formatted(time.sql(), time.dataType().sql()));
    }
    return time;
  }

  /** The tolerance, converted to the units in which times of this type are stored. */
  static Literal tolerance(Call call, DataType times) {
    DataType given = call.argument("tolerance").dataType();
    String forTimes =
        " for the %s time %s".formatted(times.sql(), call.argument("left_time").sql());
    Number value;
    if (times instanceof IntegralType) {
      value =
          (Long)
              call.constant(
                  "tolerance",
                  IntegralType.class::isInstance,
                  DataTypes.LongType,
                  "a constant integer" + forTimes);
    } else if (times instanceof NumericType) {
      Object number =
          call.constant(
              "tolerance", NumericType.class::isInstance, given, "a constant number" + forTimes);
      value = number instanceof Decimal decimal ? decimal.toJavaBigDecimal() : (Number) number;
    } else {
      value =
          (Long)
              call.constant(
                  "tolerance",
                  DayTimeIntervalType.class::isInstance,
                  given,
                  "a constant interval of days or less, such as INTERVAL 2 DAYS," + forTimes);
    }
    if (!(value.doubleValue() >= 0 && Double.isFinite(value.doubleValue()))) {
      throw call.badValue("tolerance", "finite and not negative" + forTimes);
    }
    if (times instanceof DecimalType) {
      BigDecimal exact = new BigDecimal(value.toString());
      return Trees.literal(exact.setScale(Math.max(exact.scale(), 0)));
    } else if (isReal(times)) {
      return Trees.literal(value.doubleValue());
    }
    return Trees.literal(value.longValue() / (times instanceof DateType ? MICROS_IN_A_DAY : 1));
  }

  private static boolean isReal(DataType type) {
    return type instanceof DoubleType || type instanceof FloatType;
  }
}
