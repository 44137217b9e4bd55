package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.spark.internal.pack.Fingerprints;
import io.gpuscan.spark.internal.pack.Packer;
import io.gpuscan.spark.internal.partition.HashBuckets;
import io.gpuscan.spark.internal.partition.RangeBuckets;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.List;
import java.util.Optional;

/** The table in which a task gathers rows until it packs them by bucket. */
final class Stage {
  private static final long BYTES_PER_BUCKET = 10 << 10;
  private static final long MIN_BYTES = 512 << 10;
  private static final long MAX_BYTES = 16 << 20;

  private final WindowSpec spec;
  private final Bucketing bucketing;
  private final TaskScope scope;
  private final long bytes;
  private final TableBuilder table;
  private final int[] bucketOf;
  private final Packer packer;
  private final long[] rowsByBucket;
  private final long[] stringBytesByBucket;
  private final long[] fingerprintsByBucket;
  private RangeBuckets ranges;
  private Optional<Fingerprints> fingerprints = Optional.empty();
  private Optional<Tally> tally = Optional.empty();

  Stage(WindowSpec spec, Bucketing bucketing, TaskScope scope) {
    this(spec, bucketing, scope, scope.conf().taskBytes());
  }

  /** More buckets make it larger, so that their payloads stay worth a record each. */
  Stage(WindowSpec spec, Bucketing bucketing, TaskScope scope, long taskBytes) {
    this.spec = spec;
    this.bucketing = bucketing;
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
    bucketOf = new int[rows];
    packer =
        bucketing instanceof Bucketing.Unshuffled
            ? Packer.unshuffled()
            : new Packer(bucketing.buckets());
    rowsByBucket = new long[bucketing.buckets()];
    stringBytesByBucket = rowsByBucket.clone();
    fingerprintsByBucket = rowsByBucket.clone();
    if (bucketing instanceof Bucketing.ByCuts cut) {
      ranges =
          new RangeBuckets(
              spec,
              cut.cuts(),
              cut.cuts().unpackBounds(spec, scope.memory()).table(),
              cut.bucket());
      fingerprints = Optional.of(new Fingerprints(cut.fingerprinted(), cut.buckets()));
      tally =
          cut.tallied()
              ? Optional.of(new Tally(spec, cut.cuts().ranges().get(cut.bucket())))
              : Optional.empty();
    }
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

  /** The buckets of the rows that were last packed. */
  int[] bucketOf() {
    return bucketOf;
  }

  List<Packer.Packed> pack(int origin) {
    scope.checkCancelled();
    return scope.metrics().timed(Metric.PACK_TIME, () -> pack(table.table(), origin));
  }

  /** Of all that it has packed. */
  MapReport report(int task, byte[] samples) {
    return new MapReport(
        task,
        rowsByBucket,
        stringBytesByBucket,
        fingerprintsByBucket,
        samples,
        tally.map(Tally::totals).orElse(List.of()));
  }

  private List<Packer.Packed> pack(Table rows, int origin) {
    if (bucketing instanceof Bucketing.ByKey) {
      HashBuckets.assign(rows, spec.keys().partition(), bucketing.buckets(), bucketOf);
    } else if (bucketing instanceof Bucketing.AsSpark) {
      HashBuckets.assignAsSpark(rows, spec.keys().partition(), bucketing.buckets(), bucketOf);
    } else if (bucketing instanceof Bucketing.ByCuts) {
      ranges.assign(rows, origin, bucketOf);
    }
    List<Packer.Packed> payloads = packer.pack(rows, bucketOf, origin);
    fingerprints.ifPresent(prints -> prints.stamp(rows, bucketOf, payloads));
    tally.ifPresent(sums -> sums.add(origin, rows, bucketOf));
    for (Packer.Packed packed : payloads) {
      packed.payload().setPosition(rowsByBucket[packed.bucket()]);
      rowsByBucket[packed.bucket()] += packed.payload().rows();
      stringBytesByBucket[packed.bucket()] += packed.stringBytes();
      fingerprintsByBucket[packed.bucket()] += packed.payload().fingerprint();
    }
    return payloads;
  }
}
