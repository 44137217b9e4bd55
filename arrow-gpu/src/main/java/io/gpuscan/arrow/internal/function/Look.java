package io.gpuscan.arrow.internal.function;

/** Which right times an as-of join may choose from, compared with the left one. */
public enum Look {
  BEFORE,
  AT_OR_BEFORE,
  AT_OR_AFTER,
  AFTER;

  public boolean isForward() {
    return this == AT_OR_AFTER || this == AFTER;
  }

  boolean isExact() {
    return this == AT_OR_BEFORE || this == AT_OR_AFTER;
  }
}
