package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.frame.Runs;
import io.gpuscan.arrow.internal.frame.Watch;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.List;

/** The steps of evaluation that differ between engines. {@code gpuscan/window.h} has each. */
interface FunctionKernels {
  /** Peers and counts are null where the ranking does not need them. */
  record Rank(
      Ranking ranking,
      Runs keys,
      Runs peers,
      Column peerEdgeCounts,
      Carry carry,
      long rows,
      Watch watch) {}

  /**
   * What a value function picks from each frame: the nth row, from its start or its end. If the
   * counts and positions of {@link FrameKernels#listValues} are given, NULLs are skipped. If
   * offsets are given, they choose the row in place of n.
   */
  record Choice(
      Bounds bounds, long n, boolean fromEnd, Column counts, Column positions, Column offsets) {}

  /** How an aggregate's frames are folded. The order is that of {@code gs_fold}. */
  enum Fold {
    /** The frame starts at the key's edge. The carried state comes before the task's rows. */
    RUNNING,
    /** The frame's start moves. The carried state comes after the task's rows. */
    SLIDING,
    /** Every row has the same frame, and the carried state is already its result. */
    CONSTANT
  }

  /** An aggregate with its columns. */
  record Folding(
      Aggregate aggregate,
      Fold fold,
      Bounds bounds,
      List<Column> arguments,
      Carry.Span counted,
      long[] state,
      Watch watch) {}

  static FunctionKernels on(EngineStream stream, Workspace scratch) {
    return stream instanceof CudaStream cuda
        ? new CudaFunctionKernels(cuda)
        : new CpuFunctionKernels(scratch);
  }

  void rank(Rank rank, Column result);

  void choose(Choice choice, Column positions);

  void fold(Folding folding, List<Column> results);
}
