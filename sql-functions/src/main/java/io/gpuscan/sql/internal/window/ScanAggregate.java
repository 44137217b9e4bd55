package io.gpuscan.sql.internal.window;

/** A call of one of the window functions. Spark's own operator can evaluate it, row by row. */
public sealed interface ScanAggregate
    permits BuiltinAggregate, HolisticCall, MonoidAggregate, VaryingLag {
  /** The frames that a function takes. */
  enum Frames {
    ANY,
    /** The result depends on the order of the frame's rows, which rules out a reverse one. */
    FORWARD,
    NONE
  }

  String prettyName();

  Frames frames();

  /** Whether it refuses a window that has no ORDER BY. */
  default boolean needsOrder() {
    return true;
  }
}
