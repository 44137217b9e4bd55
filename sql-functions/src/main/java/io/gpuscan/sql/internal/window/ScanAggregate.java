package io.gpuscan.sql.internal.window;

/** A call of one of the window functions. Spark's own operator can evaluate it, row by row. */
public sealed interface ScanAggregate
    permits BuiltinAggregate, HolisticCall, MonoidAggregate, VaryingLag {
  /** The frames that a function takes. */
  enum Frames {
    ANY,
    /** Any frame but one that runs from a row to the key's end, since the order of rows matters. */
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
