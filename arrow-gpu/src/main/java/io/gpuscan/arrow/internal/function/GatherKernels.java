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
   * A top-k limit over sorted rows.
   *
   * @param order the address of each sorted row's 32-bit number in the input
   * @param positions gets the numbers of the winners
   * @param keptEdges gets their edges
   */
  record Contest(
      Winners winners, SortedRows sorted, long order, Column positions, Column keptEdges) {}

  static GatherKernels on(EngineStream stream) {
    return stream instanceof CudaStream cuda ? new CudaGatherKernels(cuda) : new CpuGatherKernels();
  }

  /** Writes the offsets that the picked strings have when they lie end to end. */
  void measure(Picks picks, long offsets);

  /** A target of strings has its offsets already. One with no bitmap must get no NULL. */
  void gather(Picks picks, Column target);

  /** Returns how many there are. */
  int listWinners(Contest contest);
}
