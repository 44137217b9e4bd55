package io.gpuscan.spark.internal.exchange;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Remembers plans by identity, and does not keep them alive. It never asks one for its hash: that
 * takes the plan's lock, which Spark 3.5 holds on a stage while it waits for a window's jobs.
 */
final class SeenPlans {
  private final List<WeakReference<Object>> seen = new ArrayList<>();

  /** False if it had the plan already. */
  synchronized boolean add(Object plan) {
    return seen.stream().noneMatch(earlier -> earlier.get() == plan)
        && seen.add(new WeakReference<>(plan));
  }
}
