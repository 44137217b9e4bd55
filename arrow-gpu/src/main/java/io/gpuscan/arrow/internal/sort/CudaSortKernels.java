package io.gpuscan.arrow.internal.sort;

import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.util.List;
import java.util.Map;

/** Launches the sorting functions of {@code gpuscan/window.h}. */
final class CudaSortKernels implements SortKernels {
  private static final Struct<KeyField> KEY_FIELD =
      Struct.<KeyField>named("gs_key_field")
          .struct("column", WindowLibrary.COLUMN, KeyField::column)
          .word("part", field -> field.part().ordinal())
          .word("flip", KeyField::flip)
          .word("base", KeyField::base)
          .word("shift", KeyField::shift)
          .checked();

  static {
    WindowLibrary.bind(CudaSortKernels.class);
  }

  private final CudaStream cuda;
  private final long stream;
  private final long rows;
  private final Buffer workspace;

  CudaSortKernels(CudaStream cuda, int rows, boolean ranksStrings) {
    this.cuda = cuda;
    this.stream = cuda.handle();
    this.rows = rows;
    long[] bytes = new long[1];
    check(gs_sort_workspace(stream, rows, ranksStrings ? 1 : 0, bytes));
    this.workspace = cuda.allocate(bytes[0]);
  }

  @Override
  public void keyRange(KeyField field, long range) {
    check(gs_key_range(stream, KEY_FIELD.of(field), rows, range));
  }

  @Override
  public void rankStrings(Column strings, long ranks) {
    check(gs_rank_strings(stream, strings.struct(), rows, ranks, workspace.address()));
  }

  @Override
  public void sort(List<SortWord> layout, Map<Column, Column> targets, long edges, long numbers) {
    try (Buffer order = cuda.allocate(4 * rows)) {
      check(gs_identity_order(stream, rows, order.address()));
      try (Buffer words = cuda.allocate(8 * rows)) {
        sortFromLastWord(layout, words.address(), order.address(), edges);
      }
      if (numbers != 0) {
        cuda.copy(order.address(), numbers, 4 * rows);
      }
      targets.forEach(
          (from, to) ->
              check(
                  gs_gather_column(
                      stream,
                      from.struct(),
                      to.struct(),
                      order.address(),
                      rows,
                      workspace.address())));
    }
  }

  /**
   * Sorts all the rows by each word in turn, least significant first. Passes over the whole table
   * keep every thread of a GPU busy.
   */
  private void sortFromLastWord(List<SortWord> layout, long words, long order, long edges) {
    for (SortWord word : layout) {
      pack(word, word == layout.get(0) ? 0 : order, words);
      check(gs_sort_pairs(stream, words, order, rows, word.bits(), workspace.address()));
    }
    for (int i = layout.size() - 1; i >= 0; i--) {
      SortWord word = layout.get(i);
      if (word.peerMask() != 0) {
        if (i < layout.size() - 1) {
          pack(word, order, words);
        }
        check(gs_mark_edges(stream, words, rows, word.partitionMask(), word.peerMask(), edges));
      }
    }
  }

  /** Builds one sort word for each row. If {@code order} is zero, the rows are in input order. */
  private void pack(SortWord word, long order, long words) {
    cuda.fill(words, 8 * rows, (byte) 0);
    for (SortWord.Placed placed : word.fields()) {
      check(gs_pack_key(stream, KEY_FIELD.of(placed.field()), order, rows, words));
    }
  }

  @Override
  public void close() {
    workspace.close();
  }

  private static native int gs_sort_workspace(long stream, long rows, int strings, long[] bytes);

  private static native int gs_key_range(long stream, long[] field, long rows, long range);

  private static native int gs_pack_key(long stream, long[] field, long order, long rows, long to);

  private static native int gs_identity_order(long stream, long rows, long order);

  private static native int gs_sort_pairs(
      long stream, long words, long order, long rows, int bits, long workspace);

  private static native int gs_mark_edges(
      long stream, long words, long rows, long partitionMask, long peerMask, long edges);

  private static native int gs_rank_strings(
      long stream, long[] column, long rows, long ranks, long workspace);

  private static native int gs_gather_column(
      long stream, long[] from, long[] to, long order, long rows, long workspace);
}
