package io.gpuscan.sql.internal.shortcut;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.function.LongFunction;

/**
 * Remembers, for spans of about three days, how far some function of a timestamp lies from that
 * timestamp. Calendar arithmetic keeps that distance steady except where a zone's clocks change.
 */
final class TimeSpans {
  static final long SECOND = 1_000_000;

  /** No sum of a few numbers below this overflows. */
  static final long LARGE = 1L << 61;

  private static final int BITS = 38;

  /** The length of a span, in microseconds. */
  static final long LENGTH = 1L << BITS;

  /** The spans of 71 years in a row never evict each other. */
  private static final int SLOTS = 8192;

  /** The distance counts only if it is steady over the whole span. */
  record Span(long start, boolean isSteady, long distance) {}

  /** A span is immutable, so threads that share these can at worst repeat some work. */
  private final Span[] spans = new Span[SLOTS];

  private final LongFunction<Span> measure;

  /** The function is given the start of each span that is not known yet. */
  TimeSpans(LongFunction<Span> measure) {
    this.measure = measure;
  }

  Span around(long timestamp) {
    int slot = (int) (timestamp >> BITS) & SLOTS - 1;
    long start = timestamp & -LENGTH;
    Span span = spans[slot];
    if (span == null || span.start != start) {
      span = -LARGE < start && start < LARGE ? measure.apply(start) : new Span(start, false, 0);
      spans[slot] = span;
    }
    return span;
  }

  static boolean clocksChange(ZoneId zone, long from, long to) {
    Instant before = Instant.ofEpochSecond(Math.floorDiv(from, SECOND) - 1);
    ZoneOffsetTransition next = zone.getRules().nextTransition(before);
    return next != null && next.toEpochSecond() <= Math.floorDiv(to, SECOND);
  }
}
