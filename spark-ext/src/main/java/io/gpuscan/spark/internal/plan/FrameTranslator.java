package io.gpuscan.spark.internal.plan;

import static java.lang.Double.doubleToRawLongBits;

import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.sql.internal.shortcut.ZonedAddition;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DateAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.TimestampAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import scala.Option;

/** Turns Spark's window frames into the engines'. */
final class FrameTranslator {
  private static final long DAY_MICROS = 86_400_000_000L;

  /** The expression that adds an interval to a timestamp, which Spark 4.1 renamed. */
  private static final List<String> TIMESTAMP_ADDITIONS =
      List.of("TimestampAddInterval", "TimeAdd");

  private final WindowSpecDefinition window;
  private final ToIntFunction<Expression> columns;
  private final SQLConf conf;

  FrameTranslator(WindowSpecDefinition window, ToIntFunction<Expression> columns, SQLConf conf) {
    this.window = window;
    this.columns = columns;
    this.conf = conf;
  }

  Frame translate() throws Unsupported {
    SpecifiedWindowFrame frame = (SpecifiedWindowFrame) window.frameSpecification();
    boolean rows = frame.frameType() instanceof RowFrame$;
    if (!rows && !(frame.frameType() instanceof RangeFrame$)) {
      throw new Unsupported(
          frame.frameType().sql() + " frames are not accelerated",
          "Use a RANGE frame that is ordered by a dense_rank column");
    }
    return new Frame(bound(frame.lower(), rows), bound(frame.upper(), rows));
  }

  private Bound bound(Expression bound, boolean rows) throws Unsupported {
    if (bound instanceof UnboundedPreceding$ || bound instanceof UnboundedFollowing$) {
      return Bound.KEY_EDGE;
    } else if (bound instanceof CurrentRow$) {
      return rows ? new Bound.Rows(0) : Bound.PEER_EDGE;
    } else if (rows) {
      return new Bound.Rows(((Number) constant(bound)).longValue());
    }
    SortOrder order = window.orderSpec().head();
    if (order.child().foldable()) {
      throw new Unsupported(
          "a RANGE offset from a constant ORDER BY is not accelerated",
          "Order by a column, or remove the ORDER BY and the frame");
    }
    Expression offset = order.isAscending() ? bound : new UnaryMinus(bound);
    return range(order.child(), new Literal(constant(offset), offset.dataType()));
  }

  /** Plain additions are left to the engines. Those that follow the calendar are Spark's own. */
  private Bound range(Expression key, Literal offset) throws Unsupported {
    DataType type = key.dataType();
    Object value = offset.value();
    Option<String> zone = Option.apply(conf.sessionLocalTimeZone());
    boolean months = offset.dataType() instanceof YearMonthIntervalType;
    if (type instanceof DateType) {
      return months
          ? computed(new DateAddYMInterval(key, offset))
          : shifted(value instanceof Long micros ? micros / DAY_MICROS : (Integer) value, false);
    } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      if (value instanceof Long micros && (Math.abs(micros) < DAY_MICROS || hasEvenDays(type))) {
        return shifted(micros, true);
      }
      if (months) {
        return computed(new TimestampAddYMInterval(key, offset, zone));
      }
      Expression sum = timestampAddition(key, offset, zone);
      return computed(value instanceof Long micros ? ZonedAddition.of(sum, micros, zoneId()) : sum);
    } else if (type instanceof DecimalType decimal
        && value instanceof Decimal amount
        && amount.scale() == decimal.scale()) {
      BigInteger unscaled = amount.toJavaBigDecimal().unscaledValue();
      return new Bound.Shifted(unscaled.longValue(), unscaled.shiftRight(64).longValue(), false);
    } else if (value instanceof Double || value instanceof Float) {
      return new Bound.Shifted(doubleToRawLongBits(((Number) value).doubleValue()), 0, false);
    } else if (type.equals(offset.dataType())
        && (type instanceof IntegralType || type instanceof AnsiIntervalType)) {
      return shifted(
          ((Number) value).longValue(), conf.ansiEnabled() || type instanceof AnsiIntervalType);
    }
    throw new Unsupported(
        "a RANGE offset of %s on %s is not accelerated"
            .formatted(offset.dataType().sql(), type.sql()),
        "Order by a number, and give the offset the same type");
  }

  private boolean hasEvenDays(DataType type) {
    return type instanceof TimestampNTZType || zoneId().getRules().isFixedOffset();
  }

  private ZoneId zoneId() {
    return DateTimeUtils.getZoneId(conf.sessionLocalTimeZone());
  }

  private Bound computed(Expression value) {
    return new Bound.Computed(columns.applyAsInt(value));
  }

  private static Bound shifted(long offset, boolean checked) {
    return new Bound.Shifted(offset, offset >> 63, checked);
  }

  static Expression timestampAddition(Expression key, Expression offset, Option<String> zone)
      throws Unsupported {
    Unsupported unknown = Unsupported.onThisSpark("adds intervals");
    for (String name : TIMESTAMP_ADDITIONS) {
      try {
        return (Expression)
            Class.forName(Expression.class.getPackageName() + "." + name)
                .getConstructor(Expression.class, Expression.class, Option.class)
                .newInstance(key, offset, zone);
      } catch (ReflectiveOperationException absent) {
        unknown.addSuppressed(absent);
      }
    }
    throw unknown;
  }

  /** If evaluating it fails, Spark's operator raises that error, and only if it has rows. */
  static Object constant(Expression expression) throws Unsupported {
    try {
      return Optional.ofNullable(expression.eval(null))
          .orElseThrow(
              () ->
                  new Unsupported(
                      "a constant argument or a bound of its frame is NULL", "Give it a value"));
    } catch (ArithmeticException overflow) {
      throw new Unsupported(
          "a constant argument or a bound of its frame overflows its type", "Use a smaller value");
    }
  }
}
