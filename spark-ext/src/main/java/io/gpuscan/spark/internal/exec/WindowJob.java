package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.stitch.Stitcher;
import io.gpuscan.arrow.internal.stitch.Summary;
import io.gpuscan.arrow.internal.stitch.Witnesses;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskGuard;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.topk.TopK;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * All that the tasks of one window operator are told.
 *
 * @param columns the table's columns, as expressions bound to the operator's input
 * @param outputs the operator's columns
 * @param topK null if every row is wanted
 * @param operator a name for it, under which its parent can free what it holds in a task
 */
public record WindowJob(
    List<Expression> columns,
    WindowSpec spec,
    List<OutputColumn> outputs,
    TopK topK,
    TaskConf conf,
    Metrics metrics,
    UUID operator)
    implements Serializable {

  /**
   * One output column of the operator.
   *
   * @param index its place in {@link Evaluated#outputs}, which equal functions share
   * @param name the name that errors give
   */
  public record OutputColumn(int index, DataType type, String name) implements Serializable {}

  /**
   * What the task of a split key is told: its share, and the fingerprint that its input must have.
   */
  public record Context(Stitcher.Share share, long fingerprint) implements Serializable {}

  public TaskScope open(TaskContext context) {
    return new TaskScope(context, conf, metrics, operator);
  }

  public WindowJob withSpec(WindowSpec other) {
    return new WindowJob(columns, other, outputs, topK, conf, metrics, operator);
  }

  public WindowJob withAllRows() {
    return new WindowJob(columns, spec, outputs, null, conf, metrics, operator);
  }

  /** Evaluates whole keys. */
  public Iterator<ColumnarBatch> evaluate(Supplier<Iterator<Payload>> input, TaskContext context) {
    return lazily(
        context,
        scope -> new Batches(this, scope, new WindowTask(spec, input.get(), scope), Carry.NONE));
  }

  /**
   * Evaluates an input of rows or of column batches that has whole keys.
   *
   * @param pack turns whatever must be packed of that input into payloads
   */
  public Iterator<ColumnarBatch> evaluateInPlace(
      Iterator<?> input,
      int partition,
      Function<Iterator<?>, Iterator<Payload>> pack,
      TaskContext context) {
    return lazily(
        context,
        scope ->
            new Batches(
                this,
                scope,
                new InPlaceInput(this, scope, input, partition, pack).read(),
                Carry.NONE));
  }

  /** Evaluates part of a key. */
  public Iterator<ColumnarBatch> evaluate(
      Supplier<Iterator<Payload>> input, Context split, TaskContext context) {
    return lazily(
        context,
        scope -> {
          // Extreme origins make the witnesses sort before, or after, all rows that they tie with.
          Stream<Payload> witnesses =
              Stream.concat(
                  packed(split.share.before(), -1, scope),
                  packed(split.share.after(), Integer.MAX_VALUE, scope));
          WindowTask task =
              new WindowTask(
                  spec,
                  Pull.flatMap(List.of(witnesses.iterator(), input.get()).iterator(), rows -> rows),
                  scope);
          checkUnchanged(task, split.fingerprint);
          metrics.add(Metric.PIECES, 1);
          return new Batches(this, scope, task, split.share.carry());
        });
  }

  /** Sorts one piece of a key, for what the other tasks need to know of it. */
  public Summary summarise(
      Iterator<Payload> input, long fingerprint, long maxWitnessBytes, TaskContext context) {
    try (TaskScope scope = open(context)) {
      metrics.add(Metric.SUMMARIES, 1);
      WindowTask task = new WindowTask(spec, input, scope);
      checkUnchanged(task, fingerprint);
      return task.summarise(maxWitnessBytes);
    }
  }

  /**
   * Fails if Spark has recomputed the input with other rows. There is no check under a top-k limit,
   * where a retry with the other Parquet reader may keep other losers. That is harmless: only
   * winners sort before a winner, and no loser's rank can fall within the limit.
   */
  private void checkUnchanged(WindowTask task, long fingerprint) {
    if (topK == null && task.fingerprint() != fingerprint) {
      throw new IllegalStateException(
          "The input of a window changed when Spark recomputed it, so the results of its tasks would not agree. Run the query again. The cause is a source whose rows changed meanwhile, or code that claims to be deterministic and is not. Checkpoint such a source, or mark such a UDF nondeterministic.");
    }
  }

  /** Nothing is read until the first batch is wanted, since a join opens all its inputs at once. */
  private Iterator<ColumnarBatch> lazily(TaskContext context, Function<TaskScope, Batches> start) {
    TaskGuard guard = TaskGuard.of(context, operator);
    Iterator<ColumnarBatch> batches =
        Pull.flatMap(List.of(context).iterator(), task -> new Pull<>(start.apply(open(task))));
    return guard.around(batches);
  }

  private Stream<Payload> packed(Witnesses witnesses, int origin, TaskScope scope) {
    if (witnesses.rows().isEmpty()) {
      return Stream.empty();
    }
    try (TableBuilder table = witnesses.toTable(spec, scope.memory())) {
      return Stream.of(Payload.of(Payload.bytesOf(table.table(), origin)));
    }
  }
}
