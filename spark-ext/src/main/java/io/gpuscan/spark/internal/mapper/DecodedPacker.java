package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.ValueGather;
import io.gpuscan.arrow.internal.function.Winners;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packer;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.partition.Sampler;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.vectors.DecodedRows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Packs decoded rows on the engine that decoded them, so that only their payloads come to the host.
 * Under a top-k limit it first sorts them there, and keeps the winners.
 */
final class DecodedPacker {
  /** What one trip through an engine gives. The sampled rows are on the host, or null. */
  private record Outcome(List<Packed> payloads, int rows, Table sampled) {
    long bytes() {
      return payloads.stream().mapToLong(Packed::size).sum();
    }
  }

  private final WindowJob job;
  private final DecodedRows input;
  private final Ledger ledger;
  private final Optional<Sampler> sampler;
  private final int origin;
  private final TaskScope scope;
  private final Metrics metrics;
  private final Map<Engine, Packer> packers = new HashMap<>();
  private long reserved;

  /**
   * The rows that the sampler has chosen. Asking moves it on, so a retry must reuse this answer.
   */
  private Sampler.Wanted wanted;

  DecodedPacker(
      WindowJob job,
      DecodedRows input,
      Ledger ledger,
      Optional<Sampler> sampler,
      int origin,
      TaskScope scope) {
    this.job = job;
    this.input = input;
    this.ledger = ledger;
    this.sampler = sampler;
    this.origin = origin;
    this.scope = scope;
    metrics = scope.metrics();
  }

  /** Reads the next rows and returns their payloads, which last until the next call. */
  List<Packed> packNext() {
    int rows = input.fill();
    scope.checkCancelled();
    if (rows == 0) {
      return List.of();
    }
    wanted = null;
    try (Workspace host = Workspace.in(scope.memory())) {
      Outcome outcome = onGpu(host).orElseGet(() -> onCpu(host));
      metrics.add(Metric.DROPPED_ROWS, rows - outcome.rows);
      if (outcome.sampled != null) {
        sampler.orElseThrow().addWanted(outcome.sampled, ledger.bucketsOf(outcome.sampled, origin));
      }
      long bytes = outcome.bytes();
      reserved += bytes > reserved ? scope.reserveSpare(bytes - reserved) : 0;
      return ledger.record(outcome.payloads);
    }
  }

  /** Empty if the device is short of memory, or if the rows are not on one. */
  private Optional<Outcome> onGpu(Workspace host) {
    Optional<Outcome> outcome =
        scope
            .gpu()
            .filter(gpu -> gpu.engine() == input.engine())
            .flatMap(gpu -> GpuPacker.tryTurn(gpu, scope, turn -> pack(gpu.engine(), turn, host)));
    outcome.ifPresent(
        done -> {
          metrics.add(Metric.GPU_PACKED_ROWS, done.rows);
          metrics.add(Metric.COPIED_BYTES, done.bytes());
        });
    return outcome;
  }

  private Outcome onCpu(Workspace host) {
    try (EngineStream stream = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      return pack(CpuEngine.get(), stream, host);
    }
  }

  /**
   * Packs the rows on one engine. The tallies change last, so a failure leaves them fit for a
   * retry.
   */
  private Outcome pack(Engine engine, EngineStream stream, Workspace host) {
    long start = System.nanoTime();
    Workspace scratch = Workspace.in(stream);
    Table table = input.table(engine, stream, scratch);
    if (job.topK() != null) {
      WindowKeys keys = job.spec().keys();
      table =
          new Winners(job.topK().limit(), job.topK().dense())
              .of(
                  table,
                  new WindowKeys(keys.partition(), keys.order(), List.of()),
                  stream,
                  scratch);
    }
    Table sampled = sampler.isPresent() ? sample(table, stream, scratch, host) : null;
    List<Packed> payloads =
        packers
            .computeIfAbsent(engine, on -> Packer.on(on, ledger.packing(), scope.memory(on)))
            .pack(table, origin, ledger.talliesFor(table.rows()), stream);
    metrics.add(Metric.PACK_TIME, System.nanoTime() - start);
    return new Outcome(payloads, table.rows(), sampled);
  }

  /**
   * Downloads what the sampler wants, with null for the other columns. Null if it wants no rows.
   */
  private Table sample(Table table, EngineStream stream, Workspace scratch, Workspace host) {
    if (wanted == null) {
      wanted = sampler.orElseThrow().wantedOf(table.rows());
    }
    int rows = wanted.rows().map(picked -> picked.length).orElse(table.rows());
    if (rows == 0) {
      return null;
    }
    Optional<Column> positions =
        wanted
            .rows()
            .map(
                picked -> {
                  Column column = scratch.words(rows);
                  stream.write(picked, column.data());
                  return column;
                });
    ValueGather gather = new ValueGather(stream, scratch);
    Column[] columns = new Column[table.columns().size()];
    for (int index : wanted.columns().stream().toArray()) {
      Column all = table.column(index);
      Column picked = positions.map(at -> gather.rows(all, at, rows)).orElse(all);
      columns[index] = host.download(picked, rows, stream);
    }
    stream.synchronize();
    return new Table(Arrays.asList(columns), rows);
  }
}
