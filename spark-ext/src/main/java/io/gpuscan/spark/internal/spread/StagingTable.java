package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packer;
import io.gpuscan.arrow.internal.pack.Packing;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.pack.Payload;
import io.gpuscan.spark.internal.partition.KeySample;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The table in which a task gathers rows until it packs them by bucket. */
final class StagingTable {
  private static final long BYTES_PER_BUCKET = 10 << 10;
  private static final long MIN_BYTES = 512 << 10;
  private static final long MAX_BYTES = 16 << 20;

  private final TaskScope scope;
  private final Packing packing;
  private final int firstBucket;
  private final long bytes;
  private final TableBuilder table;
  private final Packer packer;
  private final Optional<Tally> tally;
  private final long[] rowsByBucket;
  private final long[] stringBytesByBucket;
  private final long[] fingerprintsByBucket;

  StagingTable(WindowSpec spec, Bucketing bucketing, TaskScope scope) {
    this(spec, bucketing, scope, scope.conf().taskBytes());
  }

  /** More buckets make it larger, so that their payloads stay worth a record each. */
  StagingTable(WindowSpec spec, Bucketing bucketing, TaskScope scope, long taskBytes) {
    this.scope = scope;
    long wanted =
        Math.max(MIN_BYTES, Math.min(MAX_BYTES, bucketing.fullBuckets() * BYTES_PER_BUCKET));
    bytes = Math.min(wanted, taskBytes / 16);
    int rowBytes = Math.max(8, spec.columns().stream().mapToInt(ColumnType::width).sum());
    int rows = (int) Math.max(1, bytes / rowBytes);
    // The columns, their strings, the packed copy, and four indices for each row. It cannot be
    // smaller, whatever is granted.
    scope.reserveSpare(3 * bytes + 4L * Integer.BYTES * rows);
    table = new TableBuilder(scope.memory(), spec.columns(), rows);
    packing = bucketing.packing(spec, scope.memory());
    firstBucket = bucketing.firstBucket();
    packer = Packer.on(CpuEngine.get(), packing, scope.memory());
    tally =
        bucketing instanceof Bucketing.ByCuts cut && cut.tallied()
            ? Optional.of(new Tally(spec, firstBucket, packing.buckets().count()))
            : Optional.empty();
    rowsByBucket = new long[bucketing.buckets()];
    stringBytesByBucket = rowsByBucket.clone();
    fingerprintsByBucket = rowsByBucket.clone();
  }

  TableBuilder table() {
    return table;
  }

  long maxStringBytes() {
    return bytes;
  }

  /** Whether it is an eighth full. Fewer rows would make payloads that are mostly headers. */
  boolean isWorthPacking() {
    return 7L * table.rows() >= table.freeRows() || 8 * table.stringBytes() >= bytes;
  }

  /** Adds the rows to a sample of keys. */
  void sampleInto(KeySample sample, int origin) {
    Table rows = table.table();
    sample.add(rows, row -> firstBucket + packing.buckets().of(rows, row, origin));
  }

  /** The payloads last until the next call. */
  List<Packed> pack(int origin) {
    scope.checkCancelled();
    return scope.metrics().timed(Metric.PACK_TIME, () -> record(packRows(origin)));
  }

  /** Of all that it has packed. */
  MapReport report(int task, byte[] samples) {
    return new MapReport(
        task,
        rowsByBucket,
        stringBytesByBucket,
        fingerprintsByBucket,
        samples,
        tally.map(Tally::totals).stream().toList());
  }

  private List<Packed> packRows(int origin) {
    Tallies tallies = tally.map(sums -> sums.forRows(table.rows())).orElse(Tallies.NONE);
    try (EngineStream stream = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      return packer.pack(table.table(), origin, tallies, stream);
    }
  }

  /** Counts the payloads, and gives them their positions and their buckets in the shuffle. */
  private List<Packed> record(List<Packed> payloads) {
    List<Packed> placed = new ArrayList<>(payloads.size());
    for (Packed packed : payloads) {
      int bucket = firstBucket + packed.bucket();
      Payload payload = Payload.of(packed);
      payload.setPosition(rowsByBucket[bucket]);
      rowsByBucket[bucket] += payload.rows();
      stringBytesByBucket[bucket] += packed.stringBytes();
      fingerprintsByBucket[bucket] += payload.fingerprint();
      placed.add(new Packed(bucket, packed.address(), packed.size(), packed.stringBytes()));
    }
    return placed;
  }
}
