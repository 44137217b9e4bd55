package io.gpuscan.arrow.internal.frame;

import java.io.Serializable;

/** One end of a frame. It includes the row, or the value, that it names. */
public sealed interface Bound extends Serializable {
  /** UNBOUNDED. */
  Bound KEY_EDGE = Edge.KEY;

  /** CURRENT ROW, under RANGE. */
  Bound PEER_EDGE = Edge.PEERS;

  /** The edge of the row's key, or of its group of ties. */
  enum Edge implements Bound {
    KEY,
    PEERS
  }

  /** A number of rows after the current one; before it if negative. */
  record Rows(long offset) implements Bound {}

  /** A value of the one order key. */
  sealed interface Range extends Bound {}

  /**
   * A bound that Spark's own expression has computed for each row, as for an offset in months. The
   * column has the order key's type.
   */
  record Computed(int column) implements Range {}

  /**
   * A bound that is the row's order value plus an offset, which is a 128-bit integer or the bits of
   * a double. An integer sum that does not fit its type is an error if {@code checked}, and
   * otherwise wraps. A 128-bit sum stops at the type's limit.
   */
  record Shifted(long low, long high, boolean checked) implements Range {}
}
