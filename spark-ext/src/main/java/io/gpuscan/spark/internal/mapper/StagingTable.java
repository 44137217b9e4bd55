package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packer;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.partition.Sampler;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.SharedGpu;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.List;
import java.util.Optional;

/**
 * The table in which a task gathers rows until it packs them by bucket.
 *
 * <p>It starts small, to stay in a core's cache while the CPU packs it. Once a task has had enough
 * rows to be worth a turn on a GPU, the table moves to pinned memory and grows, and the GPU packs
 * it. Its size affects only how the rows are divided into payloads, and never a result.
 *
 * <p>Even under {@code spark.gpuscan.engine=gpu}, the CPU packs the first 2 MiB that a task gets
 * from Spark's reader, and any batch under 2 MiB. It packs everything if the task's budget is under
 * 32 MiB, or if all the rows go to one bucket.
 */
public final class StagingTable {
  private static final long BYTES_PER_BUCKET = 10 << 10;
  private static final long MIN_BYTES = 512 << 10;
  private static final long MAX_BYTES = 16 << 20;

  /**
   * Packing a table takes up to about this many times its size on the GPU, with indices and
   * payloads.
   */
  private static final int DEVICE_COPIES = 8;

  private final TaskScope scope;
  private final Ledger ledger;
  private final int rowBytes;
  private final long smallBytes;
  private final TableBuilder table;
  private final Packer cpu;

  /** The bytes that the rows may now take. Their strings may take as many again. */
  private long bytes;

  private long packedBytes;
  private boolean mayMove;
  private Optional<GpuPacker> gpu = Optional.empty();
  private long gpuBytes;

  public StagingTable(WindowSpec spec, Bucketing bucketing, TaskScope scope) {
    this(spec, bucketing, scope, scope.conf().taskBytes());
  }

  /**
   * The table grows with the number of buckets, so that each payload stays large enough to be worth
   * a record of the shuffle.
   */
  public StagingTable(WindowSpec spec, Bucketing bucketing, TaskScope scope, long taskBytes) {
    this.scope = scope;
    long wanted =
        Math.max(MIN_BYTES, Math.min(MAX_BYTES, bucketing.fullBuckets() * BYTES_PER_BUCKET));
    smallBytes = Math.min(wanted, taskBytes / 16);
    bytes = smallBytes;
    rowBytes = Math.max(8, spec.columns().stream().mapToInt(ColumnType::width).sum());
    // Reserve for the columns, their strings, the packed copy, and four indices for each row. The
    // table cannot be smaller, so it goes ahead even if less is granted.
    scope.reserveSpare(3 * bytes + 4L * Integer.BYTES * rowsIn(bytes));
    table = new TableBuilder(scope.memory(), spec.columns(), rowsIn(bytes));
    ledger = new Ledger(spec, bucketing, scope.memory());
    cpu = Packer.on(CpuEngine.get(), ledger.packing(), scope.memory());
    // With one bucket no row moves, and the CPU copies rows as fast as it could upload them.
    mayMove = ledger.packing().buckets().count() > 1;
  }

  Ledger ledger() {
    return ledger;
  }

  public TableBuilder table() {
    return table;
  }

  public long maxStringBytes() {
    return bytes;
  }

  /**
   * Empties the table, and gives it the size that suits its engine, but at most {@code mostRows}.
   */
  void clear(long mostRows) {
    if (mayMove && packedBytes >= scope.conf().minGpuPackBytes()) {
      mayMove = false;
      scope.gpu().ifPresent(this::moveTo);
    }
    bytes = gpu.isPresent() ? gpuBytes : smallBytes;
    table.clear(Math.min(mostRows, rowsIn(bytes)));
  }

  /** Empties the table, and gives it its first size, which is the same on every engine. */
  public void clearSmall() {
    bytes = smallBytes;
    table.clear(rowsIn(bytes));
  }

  /** Whether it is an eighth full. Fewer rows would make payloads that are mostly headers. */
  boolean isWorthPacking() {
    return 7L * table.rows() >= table.freeRows() || 8 * table.stringBytes() >= bytes;
  }

  /** Adds the rows to a sample of keys. */
  void sampleInto(Sampler sample, int origin) {
    Table rows = table.table();
    sample.add(rows, ledger.bucketsOf(rows, origin));
  }

  /** Packs the table's rows. The payloads are valid until the next call. */
  List<Packed> pack(int origin) {
    scope.checkCancelled();
    Table rows = table.table();
    Tallies tallies = ledger.talliesFor(rows.rows());
    long size = (long) rowBytes * rows.rows() + table.stringBytes();
    packedBytes += size;
    if (gpu.isPresent() && suitsGpu(size)) {
      Optional<List<Packed>> payloads = gpu.get().pack(rows, origin, tallies);
      if (payloads.isPresent()) {
        return ledger.record(payloads.get());
      }
      gpu = Optional.empty();
    }
    return ledger.record(
        scope.metrics().timed(Metric.PACK_TIME, () -> packOnCpu(rows, origin, tallies)));
  }

  private int rowsIn(long tableBytes) {
    return (int) Math.max(1, tableBytes / rowBytes);
  }

  /**
   * Moves to pinned memory for the GPU, unless a table large enough to be worth a turn would not
   * fit the task's budget or the device.
   */
  private void moveTo(SharedGpu device) {
    long fitting = Math.min(scope.conf().taskBytes() / 16, device.bytesPerTask() / DEVICE_COPIES);
    gpuBytes = Math.max(smallBytes, Math.min(MAX_BYTES, fitting));
    if ((long) rowBytes * rowsIn(gpuBytes) < scope.conf().minGpuPackBytes()) {
      return;
    }
    long wanted = 3 * (gpuBytes - smallBytes);
    long granted = scope.reserveSpare(wanted);
    if (granted < wanted) {
      scope.release(granted);
      return;
    }
    table.moveTo(scope.memory(device.engine()), rowsIn(gpuBytes));
    gpu = Optional.of(new GpuPacker(device, ledger.packing(), scope));
  }

  /**
   * Whether the GPU should pack a table. One far over its size holds a huge value, which only a few
   * of the GPU's threads could work on.
   */
  private boolean suitsGpu(long size) {
    return size >= scope.conf().minGpuPackBytes() && size <= 3 * gpuBytes;
  }

  private List<Packed> packOnCpu(Table rows, int origin, Tallies tallies) {
    try (EngineStream stream = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      return cpu.pack(rows, origin, tallies, stream);
    }
  }
}
