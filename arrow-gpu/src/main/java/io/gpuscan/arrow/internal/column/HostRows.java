package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.BitSet;
import java.util.Map;

/** Rows in host memory, in any form that an engine can take. */
public interface HostRows {
  /** Columns in engine memory, by index, and the bytes that were sent to make them. */
  record Uploaded(Map<Integer, Column> columns, long bytes) {}

  int rows();

  /** Queues the work that brings some of the columns to an engine. */
  Uploaded uploadTo(EngineStream stream, BitSet indices);

  /**
   * Called once the engine has read the rows, so that their memory can be reused for the results.
   */
  default void release() {}
}
