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

    /** Combines the samples of several tasks into fewer. By default it leaves them as they are. */
    default List<byte[]> merge(WindowSpec spec, List<byte[]> samples) {
      return samples;
    }
  }

  /**
   * The rows and columns of a table that a sampler needs to see.
   *
   * @param rows their numbers, in order, or empty for all
   */
  record Wanted(Optional<long[]> rows, BitSet columns) {}

  /**
   * Says what to fetch of the next rows, when they lie on the device. Pass the fetched table to
   * {@link #addWanted}.
   */
  Wanted wantedOf(int rows);

  /**
   * Samples a table that has just the rows that {@link #wantedOf} named, and at least its columns.
   */
  void addWanted(Table table, IntUnaryOperator bucketOf);

  /** Samples a table on the host. It calls {@code bucketOf} only for the rows that it takes. */
  void add(Table table, IntUnaryOperator bucketOf);

  /**
   * The sample as rows of keys, each with a bucket, an origin and a weight. It has no bytes if the
   * sample is empty.
   */
  byte[] toPayload();
}
