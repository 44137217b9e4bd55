package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.stitch.Total;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.partition.Cut;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the driver knows of one bucket of a written shuffle.
 *
 * @param bytes the working memory that its rows need
 * @param seam whether it continues the key, or the group of ties, of the bucket before it
 * @param followsMinorCut whether the cut before it only sets a halo apart, so that it belongs in
 *     the same task as the bucket before it
 * @param totals one for each of {@link Needs#states}, if the map tasks added them up while packing
 */
record Bucket(
    RowShuffle shuffle,
    int index,
    long rows,
    long bytes,
    long fingerprint,
    Cut.Seam seam,
    boolean followsMinorCut,
    Optional<List<Total>> totals) {

  Bucket after(Cut.Seam otherSeam, boolean minor) {
    return new Bucket(shuffle, index, rows, bytes, fingerprint, otherSeam, minor, totals);
  }

  Bucket sized(long otherBytes) {
    return new Bucket(shuffle, index, rows, otherBytes, fingerprint, seam, followsMinorCut, totals);
  }

  /** The reads that fetch these buckets. Neighbouring buckets of one shuffle share a read. */
  static List<RowShuffle.Read> reads(List<Bucket> buckets) {
    List<RowShuffle.Read> reads = new ArrayList<>();
    for (int from = 0, to = 1; to <= buckets.size(); to++) {
      Bucket last = buckets.get(to - 1);
      if (to == buckets.size()
          || buckets.get(to).shuffle != last.shuffle
          || buckets.get(to).index != last.index + 1) {
        reads.add(last.shuffle.buckets(buckets.get(from).index, last.index + 1));
        from = to;
      }
    }
    return reads;
  }
}
