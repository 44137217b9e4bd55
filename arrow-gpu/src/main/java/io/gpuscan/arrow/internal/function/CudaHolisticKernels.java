package io.gpuscan.arrow.internal.function;

import static io.gpuscan.arrow.internal.column.WindowLibrary.COLUMN;
import static io.gpuscan.arrow.internal.column.WindowLibrary.pointer;
import static io.gpuscan.arrow.internal.frame.FrameStructs.BOUNDS;
import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.frame.FrameKernels;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.SortedRows;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.List;
import java.util.Map;

/** Launches the functions of {@code gpuscan/window.h} that build and query a wavelet matrix. */
final class CudaHolisticKernels implements HolisticKernels {
  /**
   * The sorted values of a step, with their wavelet matrix. The counts are null if no value is
   * NULL.
   */
  private record Index(Bounds bounds, Column values, Column order, Column counts, Buffer matrix) {}

  private record QuantileCall(
      Index index, Holistic.Quantile quantile, Column counts, Column picked) {}

  private record LinkCall(
      Column values, Column order, SortedRows sorted, Holistic.Equality equality, Links links) {}

  private static final Struct<QuantileCall> QUANTILE =
      Struct.<QuantileCall>named("gs_quantile")
          .struct("bounds", BOUNDS, call -> call.index.bounds)
          .struct("values", COLUMN, call -> call.index.values)
          .word("order", call -> call.index.order.data())
          .word("value_counts", call -> pointer(call.index.counts))
          .word("matrix", call -> call.index.matrix.address())
          .word("fraction", call -> Double.doubleToRawLongBits(call.quantile.fraction()))
          .word("rounding", call -> call.quantile.rounding().ordinal())
          .flag("descending", call -> call.quantile.descending())
          .word("counts", call -> call.counts.data())
          .struct("picked", COLUMN, QuantileCall::picked)
          .checked();

  private static final Struct<LinkCall> LINKS =
      Struct.<LinkCall>named("gs_links")
          .struct("values", COLUMN, LinkCall::values)
          .word("order", call -> call.order.data())
          .word("edges", call -> call.sorted.edges().data())
          .word("rows", call -> call.sorted.rows())
          .flag("nans_differ", call -> call.equality == Holistic.Equality.TIES_BUT_NAN)
          .word("previous", call -> call.links.previous().data())
          .word("next", call -> call.links.next().data())
          .checked();

  private static final WindowKeys NULLS_LAST =
      new WindowKeys(List.of(), List.of(new SortKey(0, false, false)), List.of());

  static {
    WindowLibrary.bind(CudaHolisticKernels.class);
  }

  private final CudaStream stream;

  CudaHolisticKernels(CudaStream stream) {
    this.stream = stream;
  }

  @Override
  public void pick(
      List<Holistic.Quantile> quantiles,
      Bounds bounds,
      Column values,
      Column counts,
      List<Column> picked) {
    long rows = bounds.rows();
    try (Workspace scratch = Workspace.in(stream);
        Buffer matrix = stream.allocate(gs_matrix_bytes(rows))) {
      Column order = scratch.allocate(ColumnType.INT32, rows, false);
      sort(values, rows, order, scratch);
      try (Buffer workspace = stream.allocate(gs_matrix_workspace(rows))) {
        check(
            gs_index_ranks(
                stream.handle(), order.data(), rows, matrix.address(), workspace.address()));
      }
      Column valueCounts = values.isNullable() ? scratch.words(rows + 1) : null;
      if (valueCounts != null) {
        FrameKernels.on(stream).listValues(values, rows, valueCounts, scratch.words(rows));
      }
      Index index = new Index(bounds, values, order, valueCounts, matrix);
      for (int q = 0; q < quantiles.size(); q++) {
        QuantileCall call = new QuantileCall(index, quantiles.get(q), counts, picked.get(q));
        check(gs_pick_quantile(stream.handle(), QUANTILE.of(call)));
      }
    }
  }

  @Override
  public void link(Bounds bounds, Column values, Holistic.Equality equality, Links links) {
    try (Workspace scratch = Workspace.in(stream)) {
      Column order = scratch.allocate(ColumnType.INT32, bounds.rows(), false);
      SortedRows sorted = sort(values, bounds.rows(), order, scratch);
      check(
          gs_link_values(
              stream.handle(), LINKS.of(new LinkCall(values, order, sorted, equality, links))));
    }
  }

  @Override
  public void countDistinct(Bounds bounds, Links links, Column counts) {
    try (Buffer matrix = stream.allocate(gs_matrix_bytes(bounds.rows()));
        Buffer workspace = stream.allocate(gs_matrix_workspace(bounds.rows()))) {
      check(
          gs_count_distinct(
              stream.handle(),
              BOUNDS.of(bounds),
              links.previous().data(),
              counts.data(),
              matrix.address(),
              workspace.address()));
    }
  }

  @Override
  public void writeBounds(Bounds bounds, Column lower, Column upper) {
    check(gs_write_bounds(stream.handle(), BOUNDS.of(bounds), lower.data(), upper.data()));
  }

  /**
   * Sorts all the values together, whatever their keys. A frame never spans two keys, so the values
   * of other keys do no harm.
   */
  private SortedRows sort(Column values, long rows, Column order, Workspace scratch) {
    return KeySorter.order(Map.of(0, values), (int) rows, NULLS_LAST, order, stream, scratch);
  }

  private static native long gs_matrix_bytes(long rows);

  private static native long gs_matrix_workspace(long rows);

  private static native int gs_index_ranks(
      long stream, long order, long rows, long matrix, long workspace);

  private static native int gs_pick_quantile(long stream, long[] quantile);

  private static native int gs_link_values(long stream, long[] links);

  private static native int gs_count_distinct(
      long stream, long[] bounds, long previous, long counts, long matrix, long workspace);

  private static native int gs_write_bounds(long stream, long[] bounds, long lower, long upper);
}
