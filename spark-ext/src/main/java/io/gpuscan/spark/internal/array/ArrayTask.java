package io.gpuscan.spark.internal.array;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * One task of the operator: fills a batch up to its budget, runs it, and hands out its rows.
 *
 * <p>Where the arrays prove too short to gain, it leaves them to the row-by-row form, and passes a
 * stretch of rows on untouched before it looks again.
 */
final class ArrayTask {
  private static final long BATCH_BYTES = 32L << 20;
  private static final int PASSED_FOR_EACH_JUDGED = 128;
  private static final int MOST_PASSED = 16_384;

  private final List<Program> programs;
  private final boolean alwaysBatch;
  private final InputRows input;
  private final TaskScope task;
  private final List<RowPlanner> planners;
  private final List<ProgramRunner> runners;
  private final long batchBytes;
  private final ArrayData[][] results;
  private final GenericInternalRow appended;
  private final GenericInternalRow noResults;
  private final BooleanSupplier hasGpu = this::hasGpu;
  private final JoinedRow output = new JoinedRow();
  private long reserved;
  private int size;
  private int next;
  private int toPass;
  private int passed;
  private Boolean foundGpu;

  private ArrayTask(List<Program> programs, boolean alwaysBatch, InputRows input, TaskScope task) {
    this.programs = programs;
    this.alwaysBatch = alwaysBatch;
    this.input = input;
    this.task = task;
    planners = programs.stream().map(RowPlanner::new).toList();
    runners = programs.stream().map(program -> new ProgramRunner(program, task)).toList();
    batchBytes = Math.min(BATCH_BYTES, task.conf().taskBytes() / 2);
    results = new ArrayData[programs.size()][];
    appended = new GenericInternalRow(programs.size());
    noResults = new GenericInternalRow(programs.size());
    task.onClose(this::countPassed);
  }

  static Iterator<InternalRow> run(
      List<Program> programs, boolean alwaysBatch, InputRows input, TaskScope task) {
    ArrayTask rows = task.guard().run(() -> new ArrayTask(programs, alwaysBatch, input, task));
    return new Pull<>(rows::nextRow);
  }

  private InternalRow nextRow() {
    if (next == size) {
      if (passed < toPass) {
        return pass();
      }
      countPassed();
      // Only a batch works off the heap, so the other rows are spared the guard.
      if (!task.guard().run(this::runBatch)) {
        return null;
      }
    }
    for (int i = 0; i < results.length; i++) {
      appended.update(i, results[i][next]);
    }
    return output.apply(input.get(next++), appended);
  }

  private InternalRow pass() {
    InternalRow row = input.pass();
    if (row == null) {
      return null;
    }
    passed++;
    return output.apply(row, noResults);
  }

  /** Asked only when it matters, because the first look opens the device. */
  private boolean hasGpu() {
    if (foundGpu == null) {
      foundGpu = task.gpu().isPresent();
    }
    return foundGpu;
  }

  private void countPassed() {
    task.metrics().add(Metric.OUTPUT_ROWS, passed);
    task.metrics().add(Metric.DEFERRED_ROWS, (long) passed * programs.size());
    passed = 0;
  }

  /** False at the end of the input. */
  private boolean runBatch() {
    task.checkCancelled();
    task.release(reserved);
    reserved = 0;
    Arrays.fill(results, null);
    List<PendingRows> pending = fill();
    toPass = (int) Math.min(MOST_PASSED, (long) PASSED_FOR_EACH_JUDGED * size);
    for (int i = 0; i < results.length; i++) {
      results[i] = new ArrayData[size];
      if (alwaysBatch || pending.get(i).gains()) {
        toPass = 0;
        for (List<RowWork> rows : pending.get(i).groups()) {
          runners.get(i).run(rows, results[i]);
        }
      }
      task.metrics()
          .add(
              Metric.DEFERRED_ROWS,
              Arrays.stream(results[i]).filter(Objects::isNull).count()
                  - planners.get(i).skipped());
    }
    task.metrics().add(Metric.OUTPUT_ROWS, size);
    return size > 0;
  }

  /** The batch's rows for each program. */
  private List<PendingRows> fill() {
    List<PendingRows> pending = new ArrayList<>();
    for (RowPlanner planner : planners) {
      planner.startBatch();
      pending.add(new PendingRows());
    }
    input.clear();
    size = 0;
    next = 0;
    long bytes = 0;
    boolean hopeless = false;
    while (!hopeless && size < task.conf().batchRows() && bytes + input.heldBytes() < batchBytes) {
      InternalRow row = input.take();
      if (row == null) {
        break;
      }
      hopeless = !alwaysBatch;
      for (int i = 0; i < planners.size(); i++) {
        RowWork work = planners.get(i).plan(size, row);
        if (work != null && work.bytes() <= task.conf().taskBytes() / 2 / planners.size()) {
          pending.get(i).add(work, BatchGain.of(programs.get(i), work, hasGpu));
          bytes += work.bytes();
        }
        hopeless &= pending.get(i).clearlyLoses();
      }
      size++;
    }
    reserved = task.reserve(bytes + input.heldBytes());
    return pending;
  }
}
