package io.gpuscan.arrow.internal.function;

import static io.gpuscan.arrow.internal.column.WindowLibrary.COLUMN;
import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.util.List;

/** Gives each left row a thread, which searches the right rows by halves. */
final class CudaClosestKernels implements ClosestKernels {
  /** A table, and the address on the device of its columns' descriptions. */
  private record Side(Table table, long columns) {}

  private record Call(Side left, Side right, Look look, Column positions) {}

  private static final Struct<Call> CLOSEST =
      Struct.<Call>named("gs_closest")
          .word("left", call -> call.left.columns)
          .word("right", call -> call.right.columns)
          .word("keys", call -> call.left.table.columns().size() - 1)
          .word("left_rows", call -> call.left.table.rows())
          .word("right_rows", call -> call.right.table.rows())
          .flag("forward", call -> call.look.isForward())
          .flag("exact", call -> call.look.isExact())
          .word("missing", call -> Value.MISSING)
          .word("positions", call -> call.positions.data())
          .checked();

  static {
    WindowLibrary.bind(CudaClosestKernels.class);
  }

  private final CudaStream stream;

  CudaClosestKernels(CudaStream stream) {
    this.stream = stream;
  }

  @Override
  public void find(Table left, Table right, List<Look> looks, List<Column> positions) {
    try (Buffer leftColumns = describe(left);
        Buffer rightColumns = describe(right)) {
      Side lefts = new Side(left, leftColumns.address());
      Side rights = new Side(right, rightColumns.address());
      for (int i = 0; i < looks.size(); i++) {
        Call call = new Call(lefts, rights, looks.get(i), positions.get(i));
        check(gs_find_closest(stream.handle(), CLOSEST.of(call)));
      }
    }
  }

  private Buffer describe(Table table) {
    long[] words = COLUMN.ofAll(table.columns());
    Buffer columns = stream.allocate(8L * words.length);
    stream.write(words, columns.address());
    return columns;
  }

  private static native int gs_find_closest(long stream, long[] search);
}
