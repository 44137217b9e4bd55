package io.gpuscan.arrow.internal.frame;

import static io.gpuscan.arrow.internal.column.WindowLibrary.COLUMN;
import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import io.gpuscan.arrow.internal.sort.SortedRows;

/** Launches the frame functions of {@code gpuscan/window.h}. */
final class CudaFrameKernels implements FrameKernels {
  private record SearchCall(Search search, Column positions) {
    /** Null unless the bound is computed. */
    Column values() {
      return search.bound() instanceof Bound.Computed values
          ? search.sorted().column(values.column())
          : null;
    }

    Bound.Shifted shift() {
      return search.bound() instanceof Bound.Shifted given ? given : new Bound.Shifted(0, 0, false);
    }
  }

  private static final Struct<SearchCall> SEARCH =
      Struct.<SearchCall>named("gs_search")
          .struct("order", COLUMN, call -> call.search.sorted().column(call.search.key().column()))
          .struct("values", COLUMN, SearchCall::values)
          .words("offset", 2, call -> new long[] {call.shift().low(), call.shift().high()})
          .flag("checked", call -> call.shift().checked())
          .flag("descending", call -> call.search.key().descending())
          .flag("nulls_first", call -> call.search.key().nullsFirst())
          .flag("upper", call -> call.search.upper())
          .word("key_starts", call -> call.search.keys().starts().data())
          .word("key_ends", call -> call.search.keys().ends().data())
          .word("caps", call -> call.search.caps().data())
          .word("positions", call -> call.positions.data())
          .word("rows", call -> call.search.sorted().rows())
          .struct("watch", FrameStructs.WATCH, call -> call.search.watch())
          .checked();

  static {
    WindowLibrary.bind(CudaFrameKernels.class);
  }

  private final CudaStream stream;

  CudaFrameKernels(CudaStream stream) {
    this.stream = stream;
  }

  @Override
  public void findRuns(SortedRows sorted, byte edge, Runs runs) {
    try (Buffer chain = chain(sorted.rows())) {
      check(
          gs_find_runs(
              stream.handle(),
              sorted.edges().data(),
              edge,
              sorted.rows(),
              runs.starts().data(),
              runs.ends().data(),
              chain.address()));
    }
  }

  @Override
  public void countPeerEdges(SortedRows sorted, Column counts) {
    try (Buffer chain = chain(sorted.rows())) {
      check(
          gs_count_peer_edges(
              stream.handle(),
              sorted.edges().data(),
              sorted.rows(),
              counts.data(),
              chain.address()));
    }
  }

  @Override
  public void listValues(Column column, long rows, Column counts, Column positions) {
    try (Buffer chain = chain(rows)) {
      check(
          gs_list_values(
              stream.handle(),
              column.struct(),
              rows,
              counts.data(),
              positions.data(),
              chain.address()));
    }
  }

  @Override
  public void search(Search search, Column positions) {
    long[] struct = SEARCH.of(new SearchCall(search, positions));
    try (Buffer chain = chain(search.sorted().rows())) {
      check(gs_search_bound(stream.handle(), struct, chain.address()));
    }
  }

  private Buffer chain(long rows) {
    return stream.allocate(gs_scan_workspace(rows));
  }

  private static native long gs_scan_workspace(long rows);

  private static native int gs_find_runs(
      long stream, long edges, int edge, long rows, long starts, long ends, long workspace);

  private static native int gs_count_peer_edges(
      long stream, long edges, long rows, long counts, long workspace);

  private static native int gs_list_values(
      long stream, long[] column, long rows, long counts, long positions, long workspace);

  private static native int gs_search_bound(long stream, long[] search, long workspace);
}
