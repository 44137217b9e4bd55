package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Pager;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.function.Evaluated;
import io.gpuscan.arrow.internal.function.Holistic;
import io.gpuscan.arrow.internal.function.Output;
import io.gpuscan.arrow.internal.function.ValueGather;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.function.Winners;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskGuard;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.spill.SpillFile;
import io.gpuscan.spark.internal.vectors.BatchVector;
import io.gpuscan.spark.internal.vectors.DeferredVector;
import io.gpuscan.spark.internal.vectors.ListWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Hands a task's results to Spark. A batch is valid until the next is asked for, even if the
 * results move to disk, or are freed, while Spark is still reading it.
 *
 * <p>A window above this one may ask to take over the result columns themselves. They are then
 * <i>promised</i>: they stay in memory, even after the last batch, until that window inherits them.
 */
final class Batches implements Supplier<ColumnarBatch> {
  /** Few enough to stay in a core's cache until Spark has read them. */
  private static final int MAX_ROWS = 4096;

  private static final long EVICTED_BYTES = 256 << 10;

  /** A column of arrays. Its writer reads the outputs {@code from} up to but not {@code to}. */
  private record Lists(ListWriter writer, int from, int to) {}

  private final WindowJob job;
  private final TaskScope scope;
  private final WindowTask task;
  private final Carry carry;
  private final BatchVector[] vectors;

  /** The columns that are lists or sets, by their place in a batch. */
  private final Map<Integer, Lists> lists = new HashMap<>();

  /** The columns of the last batch. */
  private ColumnVector[] given;

  private Held<Evaluated> results;
  private boolean promised;
  private boolean defers;
  private long next;
  private long end;

  Batches(WindowJob job, TaskScope scope, WindowTask task, Carry carry) {
    this.job = job;
    this.scope = scope;
    this.task = task;
    this.carry = carry;
    vectors =
        BatchVector.of(job.outputs().stream().map(WindowJob.OutputColumn::type).toList(), this);
    findLists();
    scope.onEviction(this::pageOut);
  }

  private void findLists() {
    WindowSpec spec = job.spec();
    for (int f = 0; f < spec.functions().size(); f++) {
      for (int i = 0;
          spec.functions().get(f) instanceof Holistic.Members && i < vectors.length;
          i++) {
        WindowJob.OutputColumn column = job.outputs().get(i);
        if (column.index() == spec.firstOutput(f)) {
          ListWriter writer =
              new ListWriter(((ArrayType) column.type()).elementType(), vectors[i].maxTextBytes());
          lists.put(i, new Lists(writer, column.index(), spec.firstOutput(f + 1)));
        }
      }
    }
  }

  @Override
  public ColumnarBatch get() {
    if (scope.isClosed()) {
      return null;
    }
    scope.checkCancelled();
    if (promised && next == end) {
      return null;
    }
    while (next == end) {
      if (!advance()) {
        scope.close();
        return null;
      }
    }
    int rows = (int) Math.min(end - next, Math.min(MAX_ROWS, job.conf().batchRows()));
    for (int i = 0; i < vectors.length; i++) {
      Lists list = lists.get(i);
      rows =
          list == null
              ? rowsThatFit(vectors[i], output(i), rows)
              : list.writer.write(
                  results.value().outputs().subList(list.from, list.to), next, rows);
    }
    given = new ColumnVector[vectors.length];
    for (int i = 0; i < vectors.length; i++) {
      if (lists.containsKey(i)) {
        lists.get(i).writer.showIn(vectors[i], rows);
        given[i] = vectors[i];
      } else {
        given[i] = load(vectors[i], output(i), next, rows);
      }
    }
    next += rows;
    job.metrics().add(Metric.OUTPUT_ROWS, rows);
    return new ColumnarBatch(given, rows);
  }

  WindowJob job() {
    return job;
  }

  TaskGuard guard() {
    return scope.guard();
  }

  /**
   * The results, if a window above could take them over: they are in memory, none has failed, and
   * they are exactly the rows of all this task's batches.
   */
  Optional<Evaluated> wholeResults() {
    return Optional.ofNullable(results)
        .filter(held -> !scope.isClosed() && !held.workspace().isPaged() && task.isDone())
        .map(Held::value)
        .filter(all -> all.failure().isEmpty() && all.own().from() == 0 && end == all.rows());
  }

  /** How many rows of the results the batches so far have had. */
  long rowsGiven() {
    return next;
  }

  /**
   * Which of the operator's columns a vector of the last batch is. Empty for lists, which exist
   * only in batches.
   */
  OptionalInt columnOf(ColumnVector vector) {
    return IntStream.range(0, given.length)
        .filter(i -> given[i] == vector && !lists.containsKey(i))
        .findFirst();
  }

  boolean gave(int column, ColumnVector vector) {
    return given[column] == vector;
  }

  /**
   * Promises the {@link #wholeResults} to a window above, and runs its reader of batches. That runs
   * under this operator's guard, so the results cannot be freed, and a column is copied to a batch
   * only if the reader asks for it.
   */
  void promiseTo(Runnable reader) {
    promised = true;
    defers = true;
    try {
      reader.run();
      for (ColumnVector vector : given) {
        if (vector instanceof DeferredVector deferred) {
          deferred.loaded();
        }
      }
    } finally {
      defers = false;
    }
  }

  /**
   * Ends the batches, and hands the promised results to another scope. Empty if a merge join that
   * needs no more rows has already freed them.
   */
  Optional<Held<Evaluated>> leaveTo(TaskScope heir) {
    if (scope.isClosed()) {
      return Optional.empty();
    }
    Held<Evaluated> left = results;
    results = null;
    scope.closeLeavingMemoryTo(heir);
    return Optional.of(left);
  }

  private int rowsThatFit(BatchVector vector, Output output, int most) {
    return output.positions() == null
        ? vector.rowsThatFit(output.source(), next, most)
        : ValueGather.rowsThatFit(output, next, most, vector.maxTextBytes());
  }

  /**
   * Fills a vector with some rows of an output. If the output still holds positions, as it does on
   * the CPU engine or for very long strings, the values are gathered here.
   */
  private ColumnVector load(BatchVector vector, Output output, long from, int rows) {
    if (output.positions() != null) {
      vector.gather(output, from, rows);
    } else if (defers) {
      return new DeferredVector(vector, () -> vector.load(output.source(), from, rows));
    } else {
      vector.load(output.source(), from, rows);
    }
    return vector;
  }

  private Output output(int column) {
    return results.value().outputs().get(job.outputs().get(column).index());
  }

  /** An error is raised only when its row is reached, so a LIMIT before it succeeds. */
  private boolean advance() {
    if (results != null) {
      results
          .value()
          .failure()
          .ifPresent(failure -> Overflows.raise(job, results.value(), failure));
      results.close();
      results = null;
    }
    results = task.next(carry, winners()).orElse(null);
    if (results != null) {
      Evaluated evaluated = results.value();
      lists.values().forEach(list -> list.writer.restart());
      next = evaluated.own().from();
      end = evaluated.failure().map(Evaluated.Failure::row).orElse(evaluated.own().to());
      job.metrics().add(Metric.HALO_ROWS, evaluated.rows() - (evaluated.own().to() - next));
    }
    return results != null;
  }

  /**
   * The top-k limit, if the engine may apply it. It may not after a halo, since dropping rows there
   * would shift the positions in the carry.
   */
  private Optional<Winners> winners() {
    return Optional.ofNullable(job.topK())
        .filter(top -> carry.own().from() == 0)
        .map(top -> new Winners(top.limit(), top.dense()));
  }

  private void pageOut() {
    if (promised) {
      return;
    }
    if (results != null
        && !results.workspace().isPaged()
        && results.value().bytes() > 2 * EVICTED_BYTES) {
      try (Held<Evaluated> resident = results) {
        Workspace paged =
            Workspace.pagedBy(new Pager(scope.memory(), EVICTED_BYTES, new SpillFile(scope)));
        long rows = resident.value().rows();
        UnaryOperator<Column> pageOut =
            column -> {
              Column copy = paged.allocateLike(column, rows);
              copy.append(0, column, rows);
              return copy;
            };
        results = new Held<>(resident.value().moved(pageOut), paged);
      }
    }
    task.releaseOutput();
  }
}
