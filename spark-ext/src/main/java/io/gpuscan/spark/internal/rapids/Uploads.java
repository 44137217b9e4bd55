package io.gpuscan.spark.internal.rapids;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.TableReader;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Joins a task's batches into large tables, and uploads each. It uploads none until it is taken,
 * since only the taker would free it.
 */
final class Uploads<T> implements Iterator<T> {
  /** The bytes of a table's fixed-width values. Its strings may take as many again. */
  private static final long MAX_BYTES = 64 << 20;

  private final Iterator<ColumnarBatch> input;
  private final List<DataType> types;
  private final TaskScope scope;
  private final Function<Table, T> upload;
  private TableBuilder table;
  private TableReader reader;
  private boolean ended;

  Uploads(
      Iterator<ColumnarBatch> input,
      List<DataType> types,
      TaskScope scope,
      Function<Table, T> upload) {
    this.input = input;
    this.types = types;
    this.scope = scope;
    this.upload = upload;
  }

  @Override
  public boolean hasNext() {
    ended = ended || !scope.guard().run(this::fill);
    return !ended;
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return scope
        .guard()
        .run(
            () -> {
              T uploaded = upload.apply(table.table());
              table.clear();
              return uploaded;
            });
  }

  private boolean fill() {
    // The table is made late, so that the window has had its memory first.
    if (table == null && input.hasNext()) {
      open();
    }
    boolean hasRows = table != null && (table.rows() > 0 || reader.fill());
    if (!hasRows) {
      scope.close();
    }
    return hasRows;
  }

  private void open() {
    List<ColumnType> stored = types.stream().map(type -> Encoding.of(type).columnType()).toList();
    long bytes = Math.min(MAX_BYTES, scope.conf().taskBytes() / 16);
    long rowBytes = stored.stream().mapToLong(ColumnType::width).sum();
    scope.reserveSpare(2 * bytes);
    table = new TableBuilder(scope.memory(), stored, (int) Math.max(1, bytes / rowBytes));
    reader = new TableReader(Trees.fields(types), input, 0, table, bytes);
  }
}
