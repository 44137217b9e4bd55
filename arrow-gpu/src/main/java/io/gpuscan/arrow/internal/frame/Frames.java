package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.SortedRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The edges and frame bounds of some sorted rows. Each is computed once, when it is first needed.
 */
public final class Frames {
  private final SortedRows sorted;
  private final List<SortKey> order;
  private final FrameKernels kernels;
  private final Workspace scratch;
  private final Watch watch;
  private final Map<Byte, Runs> runs = new HashMap<>();
  private final Map<Frame, Bounds> bounds = new HashMap<>();

  /**
   * @param watch where to note the first row whose RANGE bound overflows
   */
  public Frames(
      SortedRows sorted,
      List<SortKey> order,
      FrameKernels kernels,
      Workspace scratch,
      Watch watch) {
    this.sorted = sorted;
    this.order = order;
    this.kernels = kernels;
    this.scratch = scratch;
    this.watch = watch;
  }

  public Runs keys() {
    return runs(SortedRows.KEY_EDGE);
  }

  public Runs peers() {
    return runs(SortedRows.PEER_EDGE);
  }

  public Bounds bounds(Frame frame) {
    return bounds.computeIfAbsent(frame, this::find);
  }

  private Runs runs(byte edge) {
    return runs.computeIfAbsent(
        edge,
        unused -> {
          Runs found = new Runs(scratch.words(sorted.rows()), scratch.words(sorted.rows()));
          kernels.findRuns(sorted, edge, found);
          return found;
        });
  }

  private Bounds find(Frame frame) {
    Bounds.Side upper = side(frame.upper(), true, keys().ends());
    Column caps = frame.endsAtKeyEdge() ? keys().ends() : upper.positions();
    return new Bounds(keys(), side(frame.lower(), false, caps), upper, sorted.rows());
  }

  private Bounds.Side side(Bound bound, boolean upper, Column caps) {
    if (bound instanceof Bound.Rows rows) {
      return new Bounds.Side(null, rows.offset() + (upper ? 1 : 0));
    }
    if (bound instanceof Bound.Range range) {
      Column positions = scratch.words(sorted.rows());
      kernels.search(
          new FrameKernels.Search(sorted, order.get(0), range, upper, keys(), caps, watch),
          positions);
      return new Bounds.Side(positions, 0);
    }
    return bound.equals(Bound.KEY_EDGE)
        ? new Bounds.Side(null, upper ? sorted.rows() : -sorted.rows())
        : new Bounds.Side(upper ? peers().ends() : peers().starts(), 0);
  }
}
