package io.gpuscan.spark.internal.spread;

import io.gpuscan.spark.internal.partition.Cuts;
import java.io.Serializable;
import java.util.BitSet;

/** How a task assigns rows to buckets. */
sealed interface Bucketing extends Serializable {
  int buckets();

  /** How many of them get a full share of the rows. */
  default int fullBuckets() {
    return buckets();
  }

  /** Whole keys, in any even way. */
  record ByKey(int buckets) implements Bucketing {}

  /** All the rows, for the task that has them. */
  record Unshuffled() implements Bucketing {
    @Override
    public int buckets() {
      return 1;
    }
  }

  /** Whole keys, where Spark's own exchange would send them. */
  record AsSpark(int buckets) implements Bucketing {}

  /**
   * The rows of one earlier bucket, by its cuts.
   *
   * @param tallied whether to keep a {@link Tally}
   * @param fingerprinted the columns whose values must be the same if Spark recomputes the rows
   */
  record ByCuts(Cuts cuts, int bucket, boolean tallied, BitSet fingerprinted) implements Bucketing {
    @Override
    public int buckets() {
      return cuts.buckets();
    }

    @Override
    public int fullBuckets() {
      return cuts.pieces();
    }
  }
}
