package io.gpuscan.arrow.internal.function;

import static io.gpuscan.arrow.internal.column.WindowLibrary.COLUMN;
import static io.gpuscan.arrow.internal.column.WindowLibrary.pointer;
import static io.gpuscan.arrow.internal.frame.FrameStructs.BOUNDS;
import static io.gpuscan.arrow.internal.frame.FrameStructs.WATCH;
import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.util.List;
import java.util.stream.IntStream;

/** Launches the evaluating functions of {@code gpuscan/window.h}. */
final class CudaFunctionKernels implements FunctionKernels {
  private record ChoiceCall(Choice choice, Column chosen) {}

  private record FoldCall(Folding folding, List<Column> results) {
    MonoidSpec monoid() {
      return folding.aggregate().monoid();
    }

    long[] parameters() {
      return IntStream.range(0, MonoidSpec.MAX_PARAMETERS).mapToLong(monoid()::parameter).toArray();
    }
  }

  private static final Struct<Rank> RANKING =
      Struct.<Rank>named("gs_ranking")
          .word("kind", rank -> rank.ranking().kind().ordinal())
          .word("parameter", rank -> rank.ranking().parameter())
          .word("key_starts", rank -> rank.keys().starts().data())
          .word("key_ends", rank -> rank.keys().ends().data())
          .word("peer_starts", rank -> rank.peers() == null ? 0 : pointer(rank.peers().starts()))
          .word("peer_ends", rank -> rank.peers() == null ? 0 : pointer(rank.peers().ends()))
          .word("peer_edge_counts", rank -> pointer(rank.peerEdgeCounts()))
          .word("rows_before", rank -> rank.carry().place().rowsBefore())
          .word("key_rows", rank -> rank.carry().place().keyRows())
          .word("ties_from", rank -> rank.carry().place().ties().from())
          .word("ties_to", rank -> rank.carry().place().ties().to())
          .word("groups_before", rank -> rank.carry().place().groupsBefore())
          .struct("watch", WATCH, Rank::watch)
          .checked();

  private static final Struct<ChoiceCall> CHOICE =
      Struct.<ChoiceCall>named("gs_choice")
          .struct("bounds", BOUNDS, call -> call.choice.bounds())
          .word("n", call -> call.choice.n())
          .flag("from_end", call -> call.choice.fromEnd())
          .word("value_counts", call -> pointer(call.choice.counts()))
          .word("value_positions", call -> pointer(call.choice.positions()))
          .struct("offsets", COLUMN, call -> call.choice.offsets())
          .word("missing", call -> Value.MISSING)
          .word("unknown", call -> Value.UNKNOWN)
          .word("chosen", call -> call.chosen.data())
          .checked();

  private static final Struct<FoldCall> AGGREGATE =
      Struct.<FoldCall>named("gs_aggregate")
          .word("monoid", call -> call.monoid().type().ordinal())
          .words("parameters", MonoidSpec.MAX_PARAMETERS, FoldCall::parameters)
          .word("fold", call -> call.folding.fold().ordinal())
          .flag("null_on_overflow", call -> call.folding.aggregate().nullOnOverflow())
          .word("result_count", call -> call.results.size())
          .word("counted_from", call -> call.folding.counted().from())
          .word("counted_to", call -> call.folding.counted().to())
          .struct("bounds", BOUNDS, call -> call.folding.bounds())
          .structs("arguments", COLUMN, Monoid.MAX_ARGUMENTS, call -> call.folding.arguments())
          .structs("results", COLUMN, Monoid.MAX_RESULTS, FoldCall::results)
          .words("state", Monoid.MAX_WORDS, call -> call.folding.state())
          .struct("watch", WATCH, call -> call.folding.watch())
          .word("argument_count", call -> call.folding.arguments().size())
          .checked();

  static {
    WindowLibrary.bind(CudaFunctionKernels.class);
  }

  private final CudaStream stream;

  CudaFunctionKernels(CudaStream stream) {
    this.stream = stream;
  }

  @Override
  public void rank(Rank rank, Column result) {
    check(gs_rank(stream.handle(), RANKING.of(rank), rank.rows(), result.struct()));
  }

  @Override
  public void choose(Choice choice, Column positions) {
    check(gs_choose(stream.handle(), CHOICE.of(new ChoiceCall(choice, positions))));
  }

  @Override
  public void fold(Folding folding, List<Column> results) {
    long[] struct = AGGREGATE.of(new FoldCall(folding, results));
    long[] bytes = new long[1];
    check(gs_aggregate_workspace(struct, bytes));
    try (Buffer workspace = stream.allocate(bytes[0])) {
      check(gs_aggregate_frames(stream.handle(), struct, workspace.address()));
    }
  }

  private static native int gs_rank(long stream, long[] ranking, long rows, long[] result);

  private static native int gs_choose(long stream, long[] choice);

  private static native int gs_aggregate_workspace(long[] aggregate, long[] bytes);

  private static native int gs_aggregate_frames(long stream, long[] aggregate, long workspace);
}
