package io.gpuscan.sql.internal.shortcut;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.shortcut.TimeSpans.Span;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A timestamp plus a constant day-time interval, in a zone whose clocks change. Spark adds the days
 * on the local calendar, by way of several objects for each row.
 *
 * <p>The distance from a timestamp to its result changes only where the clocks change at one of the
 * two. So time is divided into spans of about three days. Spark's expression is asked about the
 * start of a span, and that distance serves all of it, unless a change of the clocks is near.
 */
public final class ZonedAddition extends Shortcut {
  private static final long DAY = 86_400 * TimeSpans.SECOND;

  /** How far a zone can move a sum, with room to spare: two offsets differ by at most 36 hours. */
  private static final long MARGIN = 2 * DAY;

  private final long micros;
  private final ZoneId zone;
  private transient TimeSpans spans;

  public ZonedAddition(Expression stock, Seq<Expression> operands, Long micros, ZoneId zone) {
    super(stock, operands);
    this.micros = micros;
    this.zone = zone;
  }

  /**
   * A short cut for Spark's expression that adds {@code micros} to its first child in this zone. It
   * returns the expression itself if the interval is huge.
   */
  public static Expression of(Expression addition, long micros, ZoneId zone) {
    Seq<Expression> timestamp = seq(List.of(addition.children().head()));
    return -TimeSpans.LARGE < micros && micros < TimeSpans.LARGE
        ? new ZonedAddition(withFirstChildAsOperand(addition), timestamp, micros, zone)
        : addition;
  }

  public long compute(long timestamp) {
    TimeSpans known = spans;
    if (known == null) {
      known = new TimeSpans(this::spanFrom);
      spans = known;
    }
    Span span = known.around(timestamp);
    return span.isSteady() ? timestamp + span.distance() : (Long) askSpark(timestamp);
  }

  private Span spanFrom(long start) {
    long target = start + micros / DAY * DAY;
    boolean steady =
        !TimeSpans.clocksChange(zone, start, start + TimeSpans.LENGTH)
            && !TimeSpans.clocksChange(zone, target - MARGIN, target + TimeSpans.LENGTH + MARGIN);
    return new Span(start, steady, steady ? (Long) askSpark(start) - start : 0);
  }

  @Override
  Object computeBoxed(Object[] values) {
    return compute((Long) values[0]);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new ZonedAddition(stock, children, micros, zone);
  }

  @Override
  public List<Object> elements() {
    return List.of(stock, operands, micros, zone);
  }
}
