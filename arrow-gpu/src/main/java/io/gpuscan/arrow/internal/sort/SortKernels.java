package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.List;
import java.util.Map;

/**
 * The steps of a sort that differ between engines, for a table of one size. Addresses and columns
 * are in engine memory. {@code gpuscan/window.h} specifies each step.
 */
interface SortKernels extends AutoCloseable {
  static SortKernels on(EngineStream stream, int rows, boolean ranksStrings) {
    return stream instanceof CudaStream cuda
        ? new CudaSortKernels(cuda, rows, ranksStrings)
        : new CpuSortKernels(stream, rows);
  }

  void keyRange(KeyField field, long range);

  void rankStrings(Column strings, long ranks);

  /**
   * Sorts the rows, and fills each target column with its source's rows in that order. It also sets
   * the edge flags, whose bytes must start as zero.
   *
   * @param layout the words of the key, least significant first
   * @param numbers where to write the 32-bit number of each sorted row in the input, or zero
   */
  void sort(List<SortWord> layout, Map<Column, Column> targets, long edges, long numbers);

  @Override
  default void close() {}
}
