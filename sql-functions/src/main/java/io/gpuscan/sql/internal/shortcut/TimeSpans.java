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

  /** The size of the cache of spans. It holds any 71 consecutive years without an eviction. */
  private static final int SLOTS = 8192;

  /** What the function does to a span's timestamps. The distance is valid only if it is steady. */
  record Span(long start, boolean isSteady, long distance) {}

  /** The cache needs no lock: a span is immutable, so a race between threads only repeats work. */
  private final Span[] spans = new Span[SLOTS];

  private final LongFunction<Span> measure;

  /**
   * @param measure called with the start of each span that is not in the cache
   */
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
