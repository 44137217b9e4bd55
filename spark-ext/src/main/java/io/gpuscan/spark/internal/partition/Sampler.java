package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** Takes a sample of one task's keys, of bounded size, from which cuts are chosen. */
public interface Sampler {
  /** How the tasks of a stage sample. */
  interface Method extends Serializable {
    Sampler open(WindowSpec spec, int origin, Memory memory);

    /** The samples of several tasks as fewer, if this method can join them. */
    default List<byte[]> merge(WindowSpec spec, List<byte[]> samples) {
      return samples;
    }
  }

  /**
   * What it needs to see of some rows.
   *
   * @param rows their numbers, in order, or empty for all
   */
  record Wanted(Optional<long[]> rows, BitSet columns) {}

  /** For the next rows, if they are not on the host. Call {@link #addWanted} with what it wants. */
  Wanted wantedOf(int rows);

  /** The table has just the wanted rows, and at least the wanted columns. */
  void addWanted(Table table, IntUnaryOperator bucketOf);

  /** Only the rows that it takes are asked for their buckets. */
  void add(Table table, IntUnaryOperator bucketOf);

  /** Rows of keys, each with a bucket, an origin and a weight. No bytes if there are none. */
  byte[] toPayload();
}
