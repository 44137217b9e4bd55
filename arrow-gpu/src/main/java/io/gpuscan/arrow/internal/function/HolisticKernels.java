package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.List;

/**
 * The steps of holistic functions that differ between engines.
 *
 * <p>For a quantile, the GPU searches a wavelet matrix of the values' ranks ({@code wavelet.cuh}).
 * The CPU keeps the frame as a set of ranks ({@link SlidingQuantiles}).
 *
 * <p>For a distinct count, the GPU counts in a wavelet matrix the rows whose previous equal value
 * lies before the frame. The CPU keeps a running count, from the same {@link Links}.
 *
 * <p>For a list or a set, both engines find only the bounds and the links, and the arrays are built
 * on the host. A paged key is sorted by merging ({@code PagedSort}).
 */
interface HolisticKernels {
  static HolisticKernels on(EngineStream stream, Workspace scratch) {
    return stream instanceof CudaStream cuda
        ? new CudaHolisticKernels(cuda)
        : new CpuHolisticKernels(stream, scratch);
  }

  /** Writes the number of values in each frame, and a column of values for each quantile. */
  void pick(
      List<Holistic.Quantile> quantiles,
      Bounds bounds,
      Column values,
      Column counts,
      List<Column> picked);

  void link(Bounds bounds, Column values, Holistic.Equality equality, Links links);

  void countDistinct(Bounds bounds, Links links, Column counts);

  /** Writes the bounds as positions. The upper is never before the lower. */
  void writeBounds(Bounds bounds, Column lower, Column upper);
}
