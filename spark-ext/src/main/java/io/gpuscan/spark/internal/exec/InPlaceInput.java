package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.Evaluated;
import io.gpuscan.arrow.internal.function.Output;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.vectors.BatchVector;
import io.gpuscan.spark.internal.vectors.TableReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads the input of a window that needs no shuffle.
 *
 * <p>Often that input is the output of another window, with some columns added by a projection.
 * Then only the added columns are copied from the batches, and the others are inherited whole. That
 * works while the batches are <i>in step</i>: each has exactly the next rows of the window below.
 * It is checked for each batch, so the planner need not prove it. From the first batch that is not
 * in step, as after a filter, the rows are packed like any others.
 *
 * <p>What the upper window must then do depends on its keys. With the same keys and order, its rows
 * are neither packed nor sorted: the GPU gets only the arguments and the edges, and returns only
 * the results. With other keys or another order, the rows are sorted but not packed, and all
 * columns go to the GPU and back. Rows that exceed one step are packed, as for a shuffle.
 */
final class InPlaceInput {
  private final WindowJob job;
  private final TaskScope scope;
  private final Iterator<?> input;
  private final int partition;
  private final Function<Iterator<?>, Iterator<Payload>> pack;

  /** A row or a batch that was taken from the input but not yet read, or null. */
  private Object unread;

  private Batches below;

  /** Maps each inherited column of this job to its index in the window below. */
  private final Map<Integer, Integer> sources = new HashMap<>();

  /** The job's other columns, or null if nothing is inherited. */
  private TableBuilder copied;

  private long reserved;

  InPlaceInput(
      WindowJob job,
      TaskScope scope,
      Iterator<?> input,
      int partition,
      Function<Iterator<?>, Iterator<Payload>> pack) {
    this.job = job;
    this.scope = scope;
    this.input = input;
    this.partition = partition;
    this.pack = pack;
  }

  /** Reads the whole input. */
  WindowTask read() {
    if (scope.metrics().timed(Metric.FETCH_TIME, this::readInStep)) {
      WindowTask task = new WindowTask(job.spec(), Collections.emptyIterator(), scope);
      inherit().ifPresent(task::inherit);
      return task;
    }
    Iterator<Payload> rest = pack.apply(new Pull<>(() -> hasMore() ? take() : null));
    if (copied == null) {
      return new WindowTask(job.spec(), rest, scope);
    }
    // Pack the inherited rows last: the window below needs its columns until its last batch. Their
    // origin still sorts them first.
    List<Supplier<Iterator<Payload>>> parts =
        List.of(
            () -> rest,
            () -> inherit().map(InheritedRows::toPayloads).orElseGet(Collections::emptyIterator));
    return new WindowTask(job.spec(), Pull.flatMap(parts.iterator(), Supplier::get), scope);
  }

  /**
   * Reads batches for as long as their columns can be inherited. True if that was the whole input.
   */
  private boolean readInStep() {
    if (hasMore() && unread instanceof ColumnarBatch first) {
      below = producerOf(first).orElse(null);
      if (below != null) {
        below.guard().run(() -> below.wholeResults().map(results -> copyOthers(first, results)));
      }
    }
    return copied != null && !hasMore();
  }

  private boolean hasMore() {
    if (unread == null && input.hasNext()) {
      unread = input.next();
    }
    return unread != null;
  }

  private Object take() {
    Object item = unread;
    unread = null;
    return item;
  }

  private Optional<Batches> producerOf(ColumnarBatch batch) {
    return IntStream.range(0, batch.numCols())
        .mapToObj(i -> batch.column(i) instanceof BatchVector own ? own.producer() : null)
        .filter(Batches.class::isInstance)
        .map(Batches.class::cast)
        .findFirst();
  }

  /**
   * Copies the columns that cannot be inherited into {@link #copied}, and returns it. Null if
   * inheriting is not possible.
   */
  private TableBuilder copyOthers(ColumnarBatch first, Evaluated results) {
    findSources(first, results);
    if (sources.isEmpty() || below.rowsGiven() != first.numRows()) {
      return null;
    }
    List<Integer> others =
        IntStream.range(0, job.columns().size())
            .filter(i -> !sources.containsKey(i))
            .boxed()
            .toList();
    List<ColumnType> types = others.stream().map(job.spec().columns()::get).toList();
    long bytes = results.rows() * types.stream().mapToLong(ColumnType::width).sum();
    if (bytes > maxCopiedBytes()) {
      return null;
    }
    copied =
        new TableBuilder(
            scope.memoryFor(scope.gpuFor(results.rows())), types, (int) results.rows());
    TableReader reader =
        new TableReader(
            others.stream().map(job.columns()::get).toList(),
            new Pull<>(() -> nextInStep(bytes)),
            partition,
            copied,
            Long.MAX_VALUE);
    below.promiseTo(reader::fill);
    return copied;
  }

  private void findSources(ColumnarBatch first, Evaluated results) {
    for (int i = 0; i < job.columns().size(); i++) {
      OptionalInt source = below.columnOf(vector(first, i));
      if (source.isPresent()) {
        Output output = results.outputs().get(outputIndex(source.getAsInt()));
        if (output.positions() == null && output.source().type() == job.spec().columns().get(i)) {
          sources.put(i, source.getAsInt());
        }
      }
    }
  }

  /** Null if the job computes the column. */
  private ColumnVector vector(ColumnarBatch batch, int column) {
    return job.columns().get(column) instanceof BoundReference field
        ? batch.column(field.ordinal())
        : null;
  }

  private int outputIndex(int source) {
    return below.job().outputs().get(source).index();
  }

  /** The copied columns may take as much memory as stored payloads may. */
  private long maxCopiedBytes() {
    return scope.conf().taskBytes() / 4;
  }

  /**
   * The next batch, or null if it is not in step with the window below, or its copy would not fit.
   */
  private ColumnarBatch nextInStep(long fixedBytes) {
    scope.checkCancelled();
    long bytes = fixedBytes + copied.stringBytes();
    if (bytes > reserved) {
      reserved += scope.reserveSpare(bytes - reserved);
    }
    boolean inStep =
        bytes <= maxCopiedBytes()
            && hasMore()
            && unread instanceof ColumnarBatch batch
            && below.rowsGiven() == copied.rows() + batch.numRows()
            && sources.entrySet().stream()
                .allMatch(source -> below.gave(source.getValue(), vector(batch, source.getKey())));
    return inStep ? (ColumnarBatch) take() : null;
  }

  /**
   * Takes over the rows that were read in step. Empty if the window below has been freed, because
   * no more rows are wanted.
   */
  private Optional<InheritedRows> inherit() {
    scope.release(reserved);
    Optional<Held<Evaluated>> left = below.guard().run(() -> below.leaveTo(scope));
    Workspace owned = Workspace.in(scope.memory());
    IntStream.range(0, copied.columnCount()).mapToObj(copied::column).forEach(owned::adopt);
    if (left.isEmpty()) {
      owned.close();
      return Optional.empty();
    }
    try (Held<Evaluated> results = left.get()) {
      Table table = table(results.value());
      Column edges = results.value().edges();
      results
          .workspace()
          .handOver(Stream.concat(table.columns().stream(), Stream.of(edges)), owned);
      boolean sorted = table.rows() == results.value().rows() && hasTheSameKeys();
      return Optional.of(new InheritedRows(job.spec(), table, sorted ? edges : null, owned, scope));
    }
  }

  private Table table(Evaluated results) {
    Iterator<Column> others = copied.table().columns().iterator();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < job.columns().size(); i++) {
      columns.add(
          sources.containsKey(i)
              ? results.outputs().get(outputIndex(sources.get(i))).source().asInput(copied.rows())
              : others.next());
    }
    return new Table(columns, copied.rows());
  }

  private boolean hasTheSameKeys() {
    WindowKeys ours = job.spec().keys();
    WindowKeys theirs = below.job().spec().keys();
    return job.topK() == null
        && ours.partition().stream().map(this::asKeyBelow).toList().equals(theirs.partition())
        && ours.order().stream().map(this::asKeyBelow).toList().equals(theirs.order());
  }

  /**
   * One of our sort keys in terms of the window below. Null unless that window passed its column
   * on.
   */
  private SortKey asKeyBelow(SortKey key) {
    List<Integer> passed = below.job().spec().outputColumns();
    Integer source = sources.get(key.column());
    return source == null || outputIndex(source) >= passed.size()
        ? null
        : new SortKey(passed.get(outputIndex(source)), key.descending(), key.nullsFirst());
  }
}
