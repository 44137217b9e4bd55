package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.Output;
import io.gpuscan.arrow.internal.function.ValueGather;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.vectors.BatchVector;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.TableReader;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * One task of a broadcast as-of join. It fills a table of bounded size with left rows, has an
 * engine find their closest right rows, and gathers those a batch at a time. So it never has to
 * spill, and the left rows keep their order.
 */
final class AsOfBatches implements Supplier<ColumnarBatch> {
  /** Few enough to stay in a core's cache until Spark has read them. */
  private static final int MAX_BATCH_ROWS = 4096;

  /** More make the search no faster on the CPU engine, and fewer make it slower. */
  private static final int MAX_TABLE_ROWS = 1 << 18;

  private static final long MAX_TABLE_BYTES = 32 << 20;

  /**
   * A table may take this much of its budget whatever Spark grants, so that a task never crawls.
   */
  private static final long UNGRANTED_BYTES = 1 << 20;

  /** Its strings may take as many bytes as its other columns, and room to grow. */
  private static final int TABLE_COPIES = 3;

  private final AsOfJob job;
  private final TaskScope scope;
  private final TableBuilder table;
  private final TableReader reader;
  private final WindowSpec keySpec;
  private final EngineRunner runner;
  private final BatchVector[] vectors;

  private Table left;
  private Table right;

  /** The most rows in one search. It falls when an engine has no room for so many. */
  private int searchRows = Integer.MAX_VALUE;

  /**
   * For each look, the right positions of the table's rows from {@code first} up to {@code end}.
   */
  private Held<List<Column>> found;

  private int first;
  private int next;
  private int end;

  AsOfBatches(AsOfJob job, TaskScope scope, Iterator<?> input, int partition) {
    this.job = job;
    this.scope = scope;
    List<ColumnType> types =
        job.left().stream().map(column -> Encoding.of(column.dataType()).columnType()).toList();
    long wanted = Math.min(MAX_TABLE_BYTES, scope.conf().taskBytes() / 16);
    long granted = scope.reserveSpare(TABLE_COPIES * wanted) / TABLE_COPIES;
    long bytes = Math.min(wanted, Math.max(UNGRANTED_BYTES, granted));
    long rows = bytes / types.stream().mapToInt(ColumnType::width).sum();
    table =
        new TableBuilder(scope.memory(), types, (int) Math.max(1, Math.min(MAX_TABLE_ROWS, rows)));
    reader = new TableReader(job.left(), input, partition, table, bytes);
    keySpec =
        new WindowSpec(
            job.leftOrder().stream().map(types::get).toList(),
            WindowKeys.ascending(job.right().keys()),
            List.of(),
            List.of());
    runner = new EngineRunner(scope, keySpec);
    vectors = BatchVector.of(job.outputs(), this);
  }

  @Override
  public ColumnarBatch get() {
    if (scope.isClosed()) {
      return null;
    }
    scope.checkCancelled();
    if (next == end && !advance()) {
      scope.close();
      return null;
    }
    List<Output> picks =
        found.value().stream()
            .flatMap(
                positions ->
                    job.picked().stream()
                        .map(column -> new Output(right.column(column), positions, null)))
            .toList();
    int passed = vectors.length - picks.size();
    int rows = Math.min(end - next, Math.min(MAX_BATCH_ROWS, job.conf().batchRows()));
    for (int i = 0; i < vectors.length; i++) {
      rows =
          i < passed
              ? vectors[i].rowsThatFit(left.column(i), next, rows)
              : ValueGather.rowsThatFit(
                  picks.get(i - passed), next - first, rows, vectors[i].maxTextBytes());
    }
    for (int i = 0; i < vectors.length; i++) {
      if (i < passed) {
        vectors[i].load(left.column(i), next, rows);
      } else {
        vectors[i].gather(picks.get(i - passed), next - first, rows);
      }
    }
    next += rows;
    job.metrics().add(Metric.OUTPUT_ROWS, rows);
    return new ColumnarBatch(vectors.clone(), rows);
  }

  /** Finds the matches of more rows. False if the input has no more. */
  private boolean advance() {
    if (found != null) {
      found.close();
      found = null;
      runner.keepOnly(0);
    }
    if (next == table.rows()) {
      table.clear();
      if (!reader.fill()) {
        return false;
      }
      left = table.table();
      next = 0;
    }
    if (right == null) {
      right = RightTable.borrow(job.payloads().value(), job.right().columnTypes(), scope);
    }
    first = next;
    while (found == null) {
      int rows = Math.min(searchRows, left.rows() - first);
      end = first + rows;
      found = search().orElse(null);
      searchRows = found == null ? (rows + 1) / 2 : searchRows;
    }
    runner.keepOnly(found.value().stream().mapToLong(Column::byteSize).sum());
    job.metrics().add(runner.lastEngineRows(), end - first);
    return true;
  }

  /** Empty if the rows from {@code first} up to {@code end} are too many for one step. */
  private Optional<Held<List<Column>>> search() {
    Table keys = new Table(job.leftOrder().stream().map(left::column).toList(), left.rows());
    if (end - first == left.rows()) {
      return search(keys);
    }
    try (TableBuilder part = new TableBuilder(scope.memory(), keySpec.columns(), end - first)) {
      for (int row = first; row < end; row++) {
        for (int i = 0; i < part.columnCount(); i++) {
          part.putValue(i, keys.column(i), row, Integer.MAX_VALUE);
        }
        part.addRows(1);
      }
      return search(part.table());
    }
  }

  private Optional<Held<List<Column>>> search(Table keys) {
    Table sorted = new Table(right.columns().subList(0, keys.columns().size()), right.rows());
    long text = keys.columns().stream().mapToLong(Column::textBytes).sum();
    // Each row also has its number in the sort, and a position for each look.
    long more = keys.rows() * (Integer.BYTES + (long) Long.BYTES * job.looks().size());
    return runner.run(
        keys,
        keySpec.workingBytes(keys.rows(), text) + more,
        step -> step.closest(sorted, job.looks()));
  }
}
