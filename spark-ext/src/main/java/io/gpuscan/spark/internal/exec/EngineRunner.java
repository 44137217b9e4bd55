package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.EngineOutOfMemoryException;
import io.gpuscan.arrow.internal.column.HostRows;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.function.WindowStep;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.spark.internal.config.EngineChoice;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.SharedGpu;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.spill.Slice;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Runs one step of work on the engine that suits it, and decides how large a step may be. After an
 * engine runs out of memory, steps are half the size; under {@code auto}, after that has happened
 * twice, they go to the CPU engine. None of this changes a result's bits.
 */
final class EngineRunner {
  private static final int RETRIES_BEFORE_CPU = 2;
  private static final long MIN_STEP_BYTES = 16 << 10;

  /** A step may take this much of its budget whatever Spark grants, so that a task never crawls. */
  private static final long UNGRANTED_BYTES = 4 << 20;

  /** Makes rows ready for one attempt, in the form that suits its engine. */
  private interface Input<T> {
    T use(boolean onGpu, Memory memory, Function<HostRows, T> work);
  }

  private final TaskScope scope;
  private final TaskConf conf;
  private final WindowSpec spec;
  private long engineBytes = Long.MAX_VALUE;
  private long stepBytes;
  private long reserved;
  private int failures;
  private boolean fellBack;
  private boolean lastWasOnGpu;

  EngineRunner(TaskScope scope, WindowSpec spec) {
    this.scope = scope;
    this.conf = scope.conf();
    this.spec = spec;
  }

  /**
   * The size of a step, as the last {@link #run} set it. It stays reserved until {@link #keepOnly}.
   */
  long stepBytes() {
    return stepBytes;
  }

  /** Releases all of the reserved memory except this many bytes. */
  void keepOnly(long bytes) {
    scope.release(Math.max(0, reserved - bytes));
    reserved = Math.min(reserved, bytes);
  }

  Metric lastEngineRows() {
    return lastWasOnGpu ? Metric.GPU_ROWS : Metric.CPU_ROWS;
  }

  /**
   * Runs the call on some payloads. Empty if they are too many for one step. A single row is never
   * refused, so the caller can always divide them.
   */
  <T> Optional<Held<T>> run(List<Slice> rows, Function<WindowStep, T> call) {
    return run(
        Slice.rows(rows),
        Slice.workingBytes(rows, spec),
        (onGpu, memory, work) -> {
          if (onGpu && rows.stream().allMatch(Slice::isWholeInMemory)) {
            return work.apply(
                scope
                    .metrics()
                    .timed(Metric.UNPACK_TIME, () -> new PackedInput(rows, spec.columns())));
          }
          try (UnpackedInput input = unpack(rows, memory)) {
            return work.apply(input);
          }
        },
        call);
  }

  /**
   * The same for rows that are already columns. They need {@code bytes} of working memory, and must
   * stay valid through any retries.
   */
  <T> Optional<Held<T>> run(HostRows rows, long bytes, Function<WindowStep, T> call) {
    return run(rows.rows(), bytes, (onGpu, memory, work) -> work.apply(rows), call);
  }

  private <T> Optional<Held<T>> run(
      long count, long bytes, Input<T> input, Function<WindowStep, T> call) {
    while (bytes <= reserveStep(count, bytes) || count == 1) {
      scope.checkCancelled();
      try {
        return Optional.of(attempt(count, input, call));
      } catch (EngineOutOfMemoryException full) {
        shrink(bytes, count, full);
      }
    }
    return Optional.empty();
  }

  private long reserveStep(long rows, long bytes) {
    long deviceBytes = gpuFor(rows).map(SharedGpu::bytesPerTask).orElse(Long.MAX_VALUE) / 8 * 7;
    long limit =
        LongStream.of(
                conf.taskBytes() / 4 * 3,
                engineBytes,
                deviceBytes,
                spec.workingBytes(KeySorter.MAX_ROWS, 0))
            .min()
            .orElseThrow();
    long wanted = Math.min(bytes, limit);
    if (reserved < wanted) {
      reserved += scope.reserve(wanted - reserved);
    }
    stepBytes = Math.max(MIN_STEP_BYTES, Math.min(limit, Math.max(reserved, UNGRANTED_BYTES)));
    return stepBytes;
  }

  /**
   * One try at a step. It prepares the input first, so that a turn on the GPU is not spent on that.
   */
  private <T> Held<T> attempt(long count, Input<T> input, Function<WindowStep, T> call) {
    Optional<SharedGpu> gpu = gpuFor(count);
    Memory memory = scope.memoryFor(gpu);
    Workspace host = Workspace.in(memory);
    lastWasOnGpu = gpu.isPresent();
    Function<HostRows, T> work =
        rows -> onStream(gpu, stream -> measured(new WindowStep(spec, rows, stream, host), call));
    try {
      return new Held<>(input.use(gpu.isPresent(), memory, work), host);
    } catch (RuntimeException failure) {
      host.close();
      throw failure;
    }
  }

  private <T> T onStream(Optional<SharedGpu> gpu, Function<EngineStream, T> work) {
    if (gpu.isPresent()) {
      return gpu.get().withStream(conf.engineLimitBytes(), scope.metrics(), work);
    }
    try (EngineStream stream =
        CpuEngine.get().openStream(fellBack ? Long.MAX_VALUE : conf.engineLimitBytes())) {
      return work.apply(stream);
    }
  }

  private UnpackedInput unpack(List<Slice> rows, Memory memory) {
    return scope
        .metrics()
        .timed(Metric.UNPACK_TIME, () -> new UnpackedInput(rows, spec.columns(), memory));
  }

  private <T> T measured(WindowStep step, Function<WindowStep, T> call) {
    T result = call.apply(step);
    WindowStep.Cost cost = step.cost();
    scope.metrics().add(Metric.SORT_TIME, cost.sortNanos());
    scope.metrics().add(Metric.SCAN_TIME, cost.evaluateNanos());
    if (cost.bytesCopied() > 0) {
      scope.metrics().add(Metric.COPY_TIME, cost.copyNanos());
      scope.metrics().add(Metric.COPIED_BYTES, cost.bytesCopied());
    }
    return result;
  }

  private Optional<SharedGpu> gpuFor(long rows) {
    return fellBack ? Optional.empty() : scope.gpuFor(rows);
  }

  private void shrink(long failedBytes, long rows, EngineOutOfMemoryException full) {
    scope.metrics().add(Metric.RETRIES, 1);
    boolean smallest = rows == 1 || failedBytes / 2 < MIN_STEP_BYTES;
    if (conf.engine() == EngineChoice.AUTO
        && !fellBack
        && (smallest || failures++ == RETRIES_BEFORE_CPU)) {
      fellBack = true;
      engineBytes = Long.MAX_VALUE;
    } else if (smallest) {
      throw new EngineOutOfMemoryException(
          "Even %d rows do not fit the engine's memory. %s Free some, raise %s, or set %s to auto."
              .formatted(
                  rows, full.getMessage(), Setting.DEVICE_BYTES.key(), Setting.ENGINE.key()));
    } else {
      engineBytes = failedBytes / 2;
    }
  }
}
