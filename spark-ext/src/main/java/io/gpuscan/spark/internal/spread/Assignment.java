package io.gpuscan.spark.internal.spread;

import io.gpuscan.spark.internal.exchange.ReaderRdd;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.exec.WindowJob;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What one task of a window reads.
 *
 * @param split what the task is told about the rest of its split key, or null if it reads only
 *     whole keys
 */
record Assignment(List<RowShuffle.Read> reads, WindowJob.Context split) {
  static Assignment whole(List<Bucket> buckets) {
    return new Assignment(Bucket.reads(buckets), null);
  }

  ReaderRdd.Task<ColumnarBatch> task(WindowJob job) {
    WindowJob.Context shipped = split;
    return new ReaderRdd.Task<>(
        reads,
        (input, context) ->
            shipped == null ? job.evaluate(input, context) : job.evaluate(input, shipped, context));
  }
}
