package io.gpuscan.sql.internal.asof;

/** Where an as-of join looks for the right row, from the time of the left one. */
public enum Direction {
  BACKWARD,
  FORWARD,
  NEAREST
}
