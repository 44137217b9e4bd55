package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.exchange.QueryShuffles;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.mapper.MapTask;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/**
 * The input of a window, and the shuffles that are made from it.
 *
 * @param input of rows or of column batches
 */
record MapStage(RDD<Object> input, QueryShuffles query) {
  SparkContext context() {
    return input.sparkContext();
  }

  /** Whether a recomputed partition has its rows in the same order. */
  boolean keepsOrder() {
    return TaskRdd.keepsOrder(input);
  }

  RowShuffle shuffle(WindowJob job, Bucketing bucketing, Optional<MapTask.Reporting> reporting) {
    MapTask.Reporting orNull = reporting.orElse(null);
    TaskRdd<Object, Tuple2<Object, InternalRow>> packed =
        new TaskRdd<>(
            input,
            Tuple2.class,
            (origin, rows, context) ->
                RowShuffle.records(
                    new Pull<>(
                        new MapTask(
                            job, bucketing, Optional.ofNullable(orNull), origin, rows, context)),
                    job.metrics()));

    return register(job, packed, bucketing.buckets());
  }

  RowShuffle register(
      WindowJob job, RDD<Tuple2<Object, InternalRow>> payloadsByBucket, int buckets) {
    return query.register(
        new RowShuffle(
            payloadsByBucket, buckets, carriesText(job.spec()), job.conf(), job.metrics()));
  }

  /**
   * Whether the rows hold strings or nested values that are not keys. Only those may be worth
   * compressing: numbers are already narrowed, and string keys are mostly short.
   */
  private static boolean carriesText(WindowSpec spec) {
    List<Integer> keys =
        Stream.concat(spec.keys().partition().stream(), spec.keys().order().stream())
            .map(SortKey::column)
            .toList();
    return IntStream.range(0, spec.columns().size())
        .anyMatch(
            column -> spec.columns().get(column) == ColumnType.BYTES && !keys.contains(column));
  }
}
