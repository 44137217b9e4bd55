package io.gpuscan.arrow.internal.frame;

import java.io.Serializable;
import java.util.stream.Stream;

/** Which rows of a key feed each result. */
public record Frame(Bound lower, Bound upper) implements Serializable {
  public static final Frame WHOLE = new Frame(Bound.KEY_EDGE, Bound.KEY_EDGE);

  public boolean startsAtKeyEdge() {
    return lower.equals(Bound.KEY_EDGE);
  }

  public boolean endsAtKeyEdge() {
    return upper.equals(Bound.KEY_EDGE);
  }

  public Stream<Bound> bounds() {
    return Stream.of(lower, upper);
  }

  /** Whether the rows of a group of ties all have the same frame, and so must be seen together. */
  public boolean followsPeers() {
    return bounds()
        .anyMatch(bound -> bound.equals(Bound.PEER_EDGE) || bound instanceof Bound.Range);
  }

  /** Whether neither bound has an offset, so that a frame is made of whole groups of ties. */
  public boolean hasOnlyEdges() {
    return bounds().allMatch(Bound.Edge.class::isInstance);
  }

  /** How many rows before the current one its ROWS bounds can reach. This sizes the halo. */
  public long rowsBefore() {
    return Math.max(0, Math.max(-offset(lower), -offset(upper) - 1));
  }

  public long rowsAfter() {
    return Math.max(0, Math.max(offset(lower) - 1, offset(upper)));
  }

  private static long offset(Bound bound) {
    return bound instanceof Bound.Rows rows ? rows.offset() : 0;
  }
}
