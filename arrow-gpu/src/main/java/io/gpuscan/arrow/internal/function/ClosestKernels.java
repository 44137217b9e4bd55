package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.List;

/**
 * The search of an as-of join whose right side is already sorted.
 *
 * <p>The GPU does a binary search for each row. The CPU engine sorts the left keys, and walks along
 * both sides.
 */
interface ClosestKernels {
  static ClosestKernels on(EngineStream stream) {
    return stream instanceof CudaStream cuda
        ? new CudaClosestKernels(cuda)
        : new CpuClosestKernels(stream);
  }

  /**
   * Writes the position of each left row's closest right row of the same key, or {@link
   * Value#MISSING}. Among equal times that is the last when looking backward, and the first when
   * looking forward. NULL keys are equal, and a NULL time matches nothing.
   *
   * @param left at least one row of keys, and last a time, in any order
   * @param right columns of the same types, in ascending order with NULLs first. No time is NULL.
   * @param positions a column for each look
   */
  void find(Table left, Table right, List<Look> looks, List<Column> positions);
}
