package io.gpuscan.arrow.internal.function;

/** Gives the state of each frame in turn, on the CPU engine. */
interface FrameFold extends AutoCloseable {
  /**
   * The state of one frame, valid until the next call. Ask for frames in the order of their rows.
   */
  long[] stateOf(long keyStart, long keyEnd, long lower, long upper);

  @Override
  default void close() {}
}
