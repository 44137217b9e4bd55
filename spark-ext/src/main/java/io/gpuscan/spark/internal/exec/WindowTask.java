package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Pager;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.function.Evaluated;
import io.gpuscan.arrow.internal.function.Evaluator;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.function.Winners;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.SortedRows;
import io.gpuscan.arrow.internal.sort.SortedStore;
import io.gpuscan.arrow.internal.stitch.Summary;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.spill.Divider;
import io.gpuscan.spark.internal.spill.PayloadStore;
import io.gpuscan.spark.internal.spill.Slice;
import io.gpuscan.spark.internal.spill.SpillFile;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sorts and evaluates all the rows that one task receives, however many they are.
 *
 * <p>Rows that exceed one step are divided between keys. A key that still exceeds it is sorted part
 * by part into paged columns, and the CPU engine evaluates those as it would any others.
 */
final class WindowTask {
  private static final long MAX_PAGER_BYTES = 32 << 20;

  private final WindowSpec spec;
  private final TaskScope scope;
  private final PayloadStore store;
  private final EngineRunner runner;
  private final Deque<Divider.Part> pending = new ArrayDeque<>();
  private long pagerReserved;

  /** Rows that came as columns and not as payloads, until they are evaluated. */
  private InheritedRows inherited;

  /** Receives the whole input. */
  WindowTask(WindowSpec spec, Iterator<Payload> payloads, TaskScope scope) {
    this.spec = spec;
    this.scope = scope;
    // Switch to pinned memory once there are enough rows to be sure that a GPU will take them.
    store = new PayloadStore(scope, spec.columns(), rows -> scope.memoryFor(scope.gpuFor(rows)));
    runner = new EngineRunner(scope, spec);
    receive(payloads);
  }

  private void receive(Iterator<Payload> payloads) {
    List<Slice> input = scope.metrics().timed(Metric.FETCH_TIME, () -> store.receive(payloads));
    if (!input.isEmpty()) {
      pending.push(new Divider.Part(input, spec.keys().partition().isEmpty()));
    }
  }

  /** Supplies the rows of a task that received no payloads. There must be at least one. */
  void inherit(InheritedRows rows) {
    inherited = rows;
  }

  /** Whether there are no more results after those that were last returned. */
  boolean isDone() {
    return inherited == null && pending.isEmpty();
  }

  /** The sum of the input's fingerprints. */
  long fingerprint() {
    return store.fingerprint();
  }

  /**
   * Sorts the rows, which must all be of one key, and summarises them for the key's other tasks.
   */
  Summary summarise(long maxWitnessBytes) {
    if (pending.isEmpty()) {
      return Summary.of(Map.of());
    }
    List<Slice> rows = pending.pop().rows();
    BitSet columns = spec.inputColumns();
    try (Held<SortedRows> sorted =
        runner.run(rows, step -> step.sort(columns)).orElseGet(() -> sortPaged(rows, columns))) {
      return Summary.of(spec, sorted.value(), maxWitnessBytes);
    }
  }

  /** The next results in order, or empty at the end. Close each before asking for the next. */
  Optional<Held<Evaluated>> next(Carry carry, Optional<Winners> winners) {
    releaseOutput();
    if (inherited != null) {
      try (InheritedRows rows = inherited) {
        inherited = null;
        Optional<Held<Evaluated>> result =
            rows.evaluate(runner, step -> step.evaluate(carry, winners));
        runner.keepOnly(result.map(held -> held.value().bytes()).orElse(0L));
        if (result.isPresent()) {
          return result;
        }
        receive(rows.toPayloads());
      }
    }
    while (!pending.isEmpty()) {
      Divider.Part part = pending.pop();
      Optional<Held<Evaluated>> result =
          runner.run(part.rows(), step -> step.evaluate(carry, winners));
      if (result.isPresent()) {
        scope.metrics().add(runner.lastEngineRows(), Slice.rows(part.rows()));
        // Only the first part can have rows in memory, since dividing it spills them.
        store.freeMemory();
        runner.keepOnly(result.get().value().bytes());
        return result;
      }
      if (part.allTie() || carry.isSplit()) {
        return Optional.of(evaluatePaged(part.rows(), carry));
      }
      push(pending, divider().divide(part.rows(), spec.keys().partition().size()));
      store.freeMemory();
    }
    return Optional.empty();
  }

  /** Gives back the reservation of the last results, which are closed or on disk. */
  void releaseOutput() {
    runner.keepOnly(0);
    scope.release(pagerReserved);
    pagerReserved = 0;
  }

  private Held<Evaluated> evaluatePaged(List<Slice> rows, Carry carry) {
    Held<SortedRows> sorted = sortPaged(rows, spec.allColumns());
    Workspace paged = sorted.workspace();
    scope.metrics().add(Metric.PAGED_ROWS, sorted.value().rows());
    // A GPU may have sorted the parts, but a row counts for the engine that evaluates it.
    scope.metrics().add(Metric.CPU_ROWS, sorted.value().rows());
    try (EngineStream cpu = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      return new Held<>(
          scope
              .metrics()
              .timed(
                  Metric.SCAN_TIME,
                  () -> Evaluator.evaluate(spec, sorted.value(), carry, cpu, paged, paged)),
          paged);
    }
  }

  /** Sorts one key that is too large for a step, a part at a time, into paged columns. */
  private Held<SortedRows> sortPaged(List<Slice> rows, BitSet columns) {
    int depth = spec.keys().all().size();
    Deque<Divider.Part> parts = new ArrayDeque<>();
    if (depth > spec.keys().partition().size()) {
      push(parts, divider().divide(rows, depth));
      store.freeMemory();
    } else {
      push(parts, divider().chop(rows));
    }
    long pagerBytes = Math.min(MAX_PAGER_BYTES, scope.conf().taskBytes() / 4);
    pagerReserved += scope.reserveSpare(pagerBytes);
    Workspace paged =
        Workspace.pagedBy(new Pager(scope.memory(), pagerBytes, new SpillFile(scope)));
    SortedStore sorted = new SortedStore(spec.keys(), paged);
    while (!parts.isEmpty()) {
      Divider.Part part = parts.pop();
      Optional<Held<SortedRows>> batch = runner.run(part.rows(), step -> step.sort(columns));
      if (batch.isEmpty()) {
        push(
            parts,
            part.allTie() ? divider().chop(part.rows()) : divider().divide(part.rows(), depth));
        continue;
      }
      try (Held<SortedRows> held = batch.get()) {
        sorted.append(held.value());
      }
    }
    store.freeMemory();
    runner.keepOnly(0);
    return new Held<>(sorted.rows(), paged);
  }

  private Divider divider() {
    return new Divider(spec, scope, store, runner.stepBytes());
  }

  private static void push(Deque<Divider.Part> stack, List<Divider.Part> inOrder) {
    for (int i = inOrder.size() - 1; i >= 0; i--) {
      stack.push(inOrder.get(i));
    }
  }
}
