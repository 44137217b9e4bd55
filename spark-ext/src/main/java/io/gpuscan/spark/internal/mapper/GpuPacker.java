package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.EngineOutOfMemoryException;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packer;
import io.gpuscan.arrow.internal.pack.Packing;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.SharedGpu;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Packs a task's tables on the GPU, with a turn for each. Between turns it holds no device memory,
 * and the task's scope owns the payloads.
 */
final class GpuPacker {
  private final SharedGpu gpu;
  private final TaskScope scope;
  private final Metrics metrics;
  private final Packer packer;

  GpuPacker(SharedGpu gpu, Packing packing, TaskScope scope) {
    this.gpu = gpu;
    this.scope = scope;
    metrics = scope.metrics();
    packer = Packer.on(gpu.engine(), packing, scope.memory(gpu.engine()));
  }

  /**
   * Empty if the device is short of memory or has failed, and then the tallies are unchanged.
   *
   * @param table in host memory
   */
  Optional<List<Packed>> pack(Table table, int origin, Tallies tallies) {
    if (scope.gpu().isEmpty()) {
      return Optional.empty();
    }
    Optional<List<Packed>> payloads =
        tryTurn(
            gpu,
            scope,
            stream -> metrics.timed(Metric.PACK_TIME, () -> pack(table, origin, tallies, stream)));
    if (payloads.isEmpty()) {
      packer.close();
    }
    return payloads;
  }

  /** Does some work in a turn on the GPU. Empty if the device is short of memory for it. */
  static <T> Optional<T> tryTurn(SharedGpu gpu, TaskScope scope, Function<EngineStream, T> work) {
    try {
      return Optional.of(gpu.withStream(scope.conf().engineLimitBytes(), scope.metrics(), work));
    } catch (EngineOutOfMemoryException full) {
      scope.metrics().add(Metric.RETRIES, 1);
      return Optional.empty();
    }
  }

  private List<Packed> pack(Table table, int origin, Tallies tallies, EngineStream stream) {
    List<Packed> payloads = packer.pack(table.uploadTo(stream), origin, tallies, stream);
    metrics.add(Metric.GPU_PACKED_ROWS, table.rows());
    metrics.add(
        Metric.COPIED_BYTES,
        table.columns().stream().mapToLong(Column::byteSize).sum()
            + payloads.stream().mapToLong(Packed::size).sum());
    return payloads;
  }
}
