package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packing;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * Knows how a task's rows are packed, and counts what it has packed, for its report to the driver.
 */
final class Ledger {
  private final Packing packing;
  private final int firstBucket;
  private final Optional<Tally> tally;
  private final long[] rowsByBucket;
  private final long[] stringBytesByBucket;
  private final long[] fingerprintsByBucket;

  Ledger(WindowSpec spec, Bucketing bucketing, Memory memory) {
    packing = bucketing.packing(spec, memory);
    firstBucket = bucketing.firstBucket();
    tally =
        bucketing instanceof Bucketing.ByCuts cut && cut.tallied()
            ? Optional.of(new Tally(spec, firstBucket, packing.buckets().count()))
            : Optional.empty();
    rowsByBucket = new long[bucketing.buckets()];
    stringBytesByBucket = rowsByBucket.clone();
    fingerprintsByBucket = rowsByBucket.clone();
  }

  Packing packing() {
    return packing;
  }

  /** The bucket in the shuffle of each row of a table in host memory. Only the keys are read. */
  IntUnaryOperator bucketsOf(Table rows, int origin) {
    return row -> firstBucket + packing.buckets().of(rows, row, origin);
  }

  /** The tallies that a packer should add the next rows to. */
  Tallies talliesFor(int rows) {
    return tally.map(sums -> sums.forRows(rows)).orElse(Tallies.NONE);
  }

  /** Counts the payloads, and gives them their positions and their buckets in the shuffle. */
  List<Packed> record(List<Packed> payloads) {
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

  MapReport report(int task, byte[] samples) {
    return new MapReport(
        task,
        rowsByBucket,
        stringBytesByBucket,
        fingerprintsByBucket,
        samples,
        tally.map(Tally::totals).stream().toList());
  }
}
