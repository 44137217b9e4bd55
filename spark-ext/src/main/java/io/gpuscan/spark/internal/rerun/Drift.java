package io.gpuscan.spark.internal.rerun;

import java.util.Comparator;
import java.util.stream.Stream;

/** How far a value may differ when Spark computes its row again, from the least to the most. */
public enum Drift {
  NONE,
  /** In its last bits, as a sum of doubles does when its terms arrive in another order. */
  ROUNDING,
  ANY;

  static Drift worst(Stream<Drift> drifts) {
    return drifts.max(Comparator.naturalOrder()).orElse(NONE);
  }

  Drift or(Drift other) {
    return compareTo(other) < 0 ? other : this;
  }
}
