package io.gpuscan.arrow.internal.function;

import static io.gpuscan.arrow.internal.column.WindowLibrary.COLUMN;
import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;

/** Launches the gathering functions of {@code gpuscan/window.h}. */
final class CudaGatherKernels implements GatherKernels {
  private record ContestCall(Contest contest, Buffer flags, Buffer count) {}

  private static final Struct<Picks> PICKS =
      Struct.<Picks>named("gs_picks")
          .struct("source", COLUMN, picks -> picks.output().source())
          .struct("positions", COLUMN, picks -> picks.output().positions())
          .struct("fallback", COLUMN, picks -> picks.output().fallback())
          .word("missing", picks -> Value.MISSING)
          .word("from", Picks::from)
          .word("rows", Picks::rows)
          .checked();

  private static final Struct<ContestCall> WINNERS =
      Struct.<ContestCall>named("gs_winners")
          .word("edges", call -> call.contest.sorted().edges().data())
          .word("order", call -> call.contest.order())
          .word("rows", call -> call.contest.sorted().rows())
          .word("limit", call -> call.contest.winners().limit())
          .flag("dense", call -> call.contest.winners().dense())
          .word("flags", call -> call.flags.address())
          .word("positions", call -> call.contest.positions().data())
          .word("kept_edges", call -> call.contest.keptEdges().data())
          .word("count", call -> call.count.address())
          .checked();

  static {
    WindowLibrary.bind(CudaGatherKernels.class);
  }

  private final CudaStream stream;

  CudaGatherKernels(CudaStream stream) {
    this.stream = stream;
  }

  @Override
  public void measure(Picks picks, long offsets) {
    try (Buffer chain = stream.allocate(gs_scan_workspace(picks.rows()))) {
      check(gs_measure_picks(stream.handle(), PICKS.of(picks), offsets, chain.address()));
    }
  }

  @Override
  public void gather(Picks picks, Column target) {
    check(gs_gather_picks(stream.handle(), PICKS.of(picks), target.struct()));
  }

  @Override
  public int listWinners(Contest contest) {
    long rows = contest.sorted().rows();
    try (Buffer chain = stream.allocate(gs_scan_workspace(rows));
        Buffer flags = stream.allocate(rows);
        Buffer count = stream.allocate(8)) {
      long[] struct = WINNERS.of(new ContestCall(contest, flags, count));
      check(gs_list_winners(stream.handle(), struct, chain.address()));
      return (int) stream.read(count.address(), 1)[0];
    }
  }

  private static native long gs_scan_workspace(long rows);

  private static native int gs_measure_picks(
      long stream, long[] picks, long offsets, long workspace);

  private static native int gs_gather_picks(long stream, long[] picks, long[] to);

  private static native int gs_list_winners(long stream, long[] winners, long workspace);
}
