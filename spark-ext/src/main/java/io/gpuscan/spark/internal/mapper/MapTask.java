package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.partition.Sampler;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.topk.Sieve;
import io.gpuscan.spark.internal.vectors.DecodedInput;
import io.gpuscan.spark.internal.vectors.DecodedRows;
import io.gpuscan.spark.internal.vectors.TableReader;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;

/** Reads one partition of the operator's input, and packs it by bucket. */
public final class MapTask implements Supplier<List<Packed>> {
  /**
   * Where map tasks send the reports from which the driver sizes the next tasks.
   *
   * @param sampledEvery one task in this many samples its keys, or none if it is zero
   */
  public record Reporting(
      AccumulatorV2<MapReport, ?> reports, Sampler.Method method, int sampledEvery)
      implements Serializable {}

  private final int origin;
  private final TaskScope scope;
  private final StagingTable staging;
  private final TableReader reader;
  private final Optional<Sieve> sieve;
  private final Optional<Reporting> reporting;
  private final Optional<Sampler> sample;
  private final DecodedInput input;
  private final DecodedRows decoded;
  private final DecodedPacker decodedPacker;

  public MapTask(
      WindowJob job,
      Bucketing bucketing,
      Optional<Reporting> reporting,
      int origin,
      Iterator<?> items,
      TaskContext context) {
    this.origin = origin;
    this.reporting = reporting;
    scope = job.open(context);
    // A retry must drop the same rows, so size a top-k's tables by the driver's budget, which does
    // not depend on what this executor has cached.
    long taskBytes = (job.topK() == null ? scope.conf() : job.conf()).taskBytes();
    staging = new StagingTable(job.spec(), bucketing, scope, taskBytes);
    sieve =
        Optional.ofNullable(job.topK())
            .flatMap(
                top ->
                    Sieve.open(top, job.spec(), taskBytes / 8, staging.table().freeRows(), scope));
    // Rows stay on the GPU only on the way to a shuffle. A window that runs in place may be read by
    // another thread, which must not hold decoded rows.
    input = new DecodedInput(job.columns(), items, !(bucketing instanceof Bucketing.Unshuffled));
    reader =
        new TableReader(
            job.columns(), input.onHost(), origin, staging.table(), staging.maxStringBytes());
    sample =
        reporting
            .filter(to -> to.sampledEvery > 0 && origin % to.sampledEvery == 0)
            .map(to -> to.method.open(job.spec(), origin, scope.memory()));
    decoded = new DecodedRows(input, job.columns(), job.spec().columns(), origin, scope);
    decodedPacker = new DecodedPacker(job, decoded, staging.ledger(), sample, origin, scope);
  }

  /** The payloads of the next table of rows, or null at the end. */
  @Override
  public List<Packed> get() {
    if (!isDecodedNext() && refill()) {
      List<Packed> payloads = staging.pack(origin);
      sample.ifPresent(keys -> staging.sampleInto(keys, origin));
      return payloads;
    }
    if (isDecodedNext()) {
      return decodedPacker.packNext();
    }
    byte[] samples = sample.map(Sampler::toPayload).orElse(new byte[0]);
    reporting.ifPresent(to -> to.reports.add(staging.ledger().report(origin, samples)));
    scope.close();
    return null;
  }

  private boolean isDecodedNext() {
    return decoded.isInBatch() || (!reader.isInBatch() && input.isOnEngine());
  }

  /** Reads until the table has enough rows to pack. False if no more are on the host. */
  private boolean refill() {
    long unsifted = sieve.map(Sieve::pausedRows).orElse(Long.MAX_VALUE);
    if (unsifted > 0) {
      fill(unsifted);
    } else {
      fillAndSift(sieve.get());
    }
    return staging.table().rows() > 0;
  }

  private void fill(long mostRows) {
    staging.clear(mostRows);
    reader.limitStrings(staging.maxStringBytes());
    reader.fill();
    sieve.ifPresent(paused -> paused.skip(staging.table().rows()));
  }

  private void fillAndSift(Sieve active) {
    TableBuilder table = staging.table();
    staging.clearSmall();
    reader.limitStrings(staging.maxStringBytes());
    int sifted = 0;
    while (active.pausedRows() == 0 && !staging.isWorthPacking() && reader.fill()) {
      scope.checkCancelled();
      scope.metrics().add(Metric.DROPPED_ROWS, active.sift(table, sifted));
      sifted = table.rows();
    }
  }
}
