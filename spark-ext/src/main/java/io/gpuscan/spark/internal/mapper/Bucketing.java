package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Buckets;
import io.gpuscan.arrow.internal.pack.Packing;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.partition.Cuts;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/** How a task assigns rows to buckets. */
public sealed interface Bucketing extends Serializable {
  int buckets();

  /** How many buckets get a full share of the rows. The others are small, and hold only a halo. */
  default int fullBuckets() {
    return buckets();
  }

  /** The first of them that this task's rows can go to. */
  default int firstBucket() {
    return 0;
  }

  /**
   * The rule as a packer takes it, with buckets counted from {@link #firstBucket}. The keys of any
   * cuts are unpacked into the given memory.
   */
  Packing packing(WindowSpec spec, Memory memory);

  private static List<Integer> partitionKeys(WindowSpec spec) {
    return spec.keys().partition().stream().map(SortKey::column).toList();
  }

  /** Whole keys, by our own hash. */
  record ByKey(int buckets) implements Bucketing {
    @Override
    public Packing packing(WindowSpec spec, Memory memory) {
      return Packing.by(new Buckets.ByHash(partitionKeys(spec), buckets));
    }
  }

  /** One bucket, for rows that stay in their task. */
  record Unshuffled() implements Bucketing {
    @Override
    public int buckets() {
      return 1;
    }

    @Override
    public Packing packing(WindowSpec spec, Memory memory) {
      return new Packing(Buckets.ONE, false, List.of());
    }
  }

  /** Whole keys, where Spark's own exchange would send them. */
  record AsSpark(int buckets) implements Bucketing {
    @Override
    public Packing packing(WindowSpec spec, Memory memory) {
      return Packing.by(new Buckets.AsSpark(partitionKeys(spec), buckets));
    }
  }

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

    @Override
    public int firstBucket() {
      return cuts.ranges().get(bucket).firstBucket();
    }

    @Override
    public Packing packing(WindowSpec spec, Memory memory) {
      Buckets within = cuts.within(bucket, spec, cuts.unpackBounds(spec, memory).table());
      return new Packing(within, true, fingerprinted.stream().boxed().toList());
    }
  }
}
