package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;

/** Reads part of a hot bucket, and packs it again by its cuts. Every row keeps its origin. */
public final class RepackTask implements Supplier<List<Packed>> {
  private final Iterator<Payload> input;
  private final AccumulatorV2<MapReport, ?> reports;
  private final int task;
  private final TaskScope scope;
  private final StagingTable staging;
  private Payload waiting;
  private int taken;

  public RepackTask(
      WindowJob job,
      Bucketing.ByCuts cuts,
      AccumulatorV2<MapReport, ?> reports,
      int task,
      Iterator<Payload> input,
      TaskContext context) {
    this.input = input;
    this.reports = reports;
    this.task = task;
    scope = job.open(context);
    staging = new StagingTable(job.spec(), cuts, scope);
  }

  @Override
  public List<Packed> get() {
    TableBuilder table = staging.table();
    staging.clear(Long.MAX_VALUE);
    if (!peek()) {
      reports.add(staging.ledger().report(task, new byte[0]));
      scope.close();
      return null;
    }
    int origin = waiting.origin();
    long position = waiting.position() + taken;
    // Only rows that follow each other in the input may share a payload, or ties would change
    // order.
    do {
      int end = (int) Math.min(waiting.rows(), (long) taken + table.freeRows());
      waiting.appendTo(table, taken, end);
      taken = end;
    } while (table.freeRows() > 0
        && table.stringBytes() < staging.maxStringBytes()
        && peek()
        && waiting.origin() == origin
        && waiting.position() + taken == position + table.rows());
    scope.metrics().add(Metric.REPACKED_ROWS, table.rows());
    List<Packed> payloads = staging.pack(origin);
    payloads.forEach(packed -> Payload.of(packed).setPosition(position));
    return payloads;
  }

  private boolean peek() {
    if (waiting == null || taken == waiting.rows()) {
      waiting = input.hasNext() ? input.next() : null;
      taken = 0;
    }
    return waiting != null;
  }
}
