package io.gpuscan.sql.internal.shortcut;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shortcut.TimeSpans.Span;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubtractTimestamps;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * One timestamp minus another, as in {@code ts - lag(ts)}. Spark subtracts their local times, by
 * way of several objects for each row.
 *
 * <p>The result is the difference of each one's distance from the epoch on the local calendar.
 * Spark's expression is asked for that once in each of the {@link TimeSpans}.
 */
public final class ZonedDifference extends Shortcut {
  private final ZoneId zone;
  private transient TimeSpans spans;

  public ZonedDifference(Expression stock, Seq<Expression> operands, ZoneId zone) {
    super(stock, operands);
    this.zone = zone;
  }

  /** The expression, with a short cut in place of each such difference. */
  public static Expression within(Expression expression) {
    Expression node = Trees.mapChildren(expression, ZonedDifference::within);
    if (!(node instanceof SubtractTimestamps difference)
        || !(difference.dataType() instanceof DayTimeIntervalType)
        || !list(node.children()).stream().allMatch(child -> isMicros(child.dataType()))) {
      return node;
    }
    List<Expression> operands =
        List.of(
            new BoundReference(0, difference.left().dataType(), false),
            new BoundReference(1, difference.right().dataType(), false));
    return new ZonedDifference(
        node.withNewChildren(seq(operands)),
        seq(list(node.children())),
        difference.zoneIdForType(difference.left().dataType()));
  }

  private static boolean isMicros(DataType type) {
    return type instanceof TimestampType || type instanceof TimestampNTZType;
  }

  public long compute(long end, long start) {
    TimeSpans known = spans;
    if (known == null) {
      known = new TimeSpans(this::spanFrom);
      spans = known;
    }
    Span ofEnd = known.around(end);
    Span ofStart = known.around(start);
    return ofEnd.isSteady() && ofStart.isSteady()
        ? end + ofEnd.distance() - (start + ofStart.distance())
        : (Long) askSpark(end, start);
  }

  private Span spanFrom(long start) {
    boolean steady = !TimeSpans.clocksChange(zone, start, start + TimeSpans.LENGTH);
    return new Span(start, steady, steady ? (Long) askSpark(start, 0L) - start : 0);
  }

  @Override
  Object computeBoxed(Object[] values) {
    return compute((Long) values[0], (Long) values[1]);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new ZonedDifference(stock, children, zone);
  }

  @Override
  public List<Object> elements() {
    return List.of(stock, operands, zone);
  }
}
