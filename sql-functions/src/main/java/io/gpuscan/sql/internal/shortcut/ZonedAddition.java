package io.gpuscan.sql.internal.shortcut;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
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
  private static final long SECOND = 1_000_000;
  private static final long DAY = 86_400 * SECOND;
  private static final int SPAN_BITS = 38;
  private static final long SPAN = 1L << SPAN_BITS;

  /** The size of the cache of spans. It holds any 71 consecutive years without an eviction. */
  private static final int SLOTS = 8192;

  /** How far a zone can move a sum, with room to spare: two offsets differ by at most 36 hours. */
  private static final long MARGIN = 2 * DAY;

  /** No sum of a few numbers below this overflows. */
  private static final long LARGE = 1L << 61;

  /** What the addition does to a span's timestamps. The distance is valid only if it is steady. */
  private record Span(long start, boolean isSteady, long distance) {}

  private final long micros;
  private final ZoneId zone;

  /** The cache needs no lock: a span is immutable, so a race between threads only repeats work. */
  private transient Span[] spans;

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
    return -LARGE < micros && micros < LARGE
        ? new ZonedAddition(withFirstChildAsOperand(addition), timestamp, micros, zone)
        : addition;
  }

  public long compute(long timestamp) {
    Span[] known = spans;
    if (known == null) {
      known = new Span[SLOTS];
      spans = known;
    }
    int slot = (int) (timestamp >> SPAN_BITS) & SLOTS - 1;
    long start = timestamp & -SPAN;
    Span span = known[slot];
    if (span == null || span.start != start) {
      span = spanFrom(start);
      known[slot] = span;
    }
    return span.isSteady ? timestamp + span.distance : (Long) askSpark(timestamp);
  }

  private Span spanFrom(long start) {
    long target = start + micros / DAY * DAY;
    boolean steady =
        -LARGE < start
            && start < LARGE
            && !clocksChange(start, start + SPAN)
            && !clocksChange(target - MARGIN, target + SPAN + MARGIN);
    return new Span(start, steady, steady ? (Long) askSpark(start) - start : 0);
  }

  private boolean clocksChange(long from, long to) {
    Instant before = Instant.ofEpochSecond(Math.floorDiv(from, SECOND) - 1);
    ZoneOffsetTransition next = zone.getRules().nextTransition(before);
    return next != null && next.toEpochSecond() <= Math.floorDiv(to, SECOND);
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
