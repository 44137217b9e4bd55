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
 * @param seam what it shares with the bucket before
 * @param followsMinorCut whether a task should not start with it
 * @param totals one for each of {@link Needs#states}, if they were tallied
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

  /** As few reads as cover some buckets. */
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
