package io.gpuscan.benchmarks;

/** A Spark that times runs, one at a time. */
interface Runner {
  /** Waits for a Spark that starts in the background. */
  default void awaitStart() {}

  Timing time(Run run);
}
