package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.SortedRows;

/** The steps of a gather that differ between engines. {@code gpuscan/window.h} has each. */
interface GatherKernels {
  /** A range of the rows of an output that has positions. */
  record Picks(Output output, long from, int rows) {}

  /**
   * The arguments for applying a top-k limit to sorted rows.
   *
   * @param order the address of each sorted row's 32-bit number in the input
   * @param positions receives the input row numbers of the winners
   * @param keptEdges receives the winners' edges
   */
  record Contest(
      Winners winners, SortedRows sorted, long order, Column positions, Column keptEdges) {}

  static GatherKernels on(EngineStream stream) {
    return stream instanceof CudaStream cuda ? new CudaGatherKernels(cuda) : new CpuGatherKernels();
  }

  /** Writes the offsets that the picked strings have when they lie end to end. */
  void measure(Picks picks, long offsets);

  /**
   * Copies the picked values to the target. A string target must have its offsets from {@link
   * #measure}. A target with no bitmap is allowed only if no NULL is picked.
   */
  void gather(Picks picks, Column target);

  /** Lists the rows within the limit, and returns how many there are. */
  int listWinners(Contest contest);
}
