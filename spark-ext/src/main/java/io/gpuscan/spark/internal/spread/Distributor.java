package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.exchange.QueryShuffles;
import io.gpuscan.spark.internal.exchange.ReaderRdd;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.pack.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Builds the RDD of one window operator from that of its child. Building it runs no job. */
public final class Distributor {
  /** The tasks of a window, laid out once however many equal operators ask for them. */
  private static final class Layout {
    private final WindowSpec spec;
    private final MapStage maps;
    private final OptionalInt partitions;
    private final Supplier<List<Assignment>> source;
    private List<Assignment> tasks;

    Layout(
        WindowSpec spec, MapStage maps, OptionalInt partitions, Supplier<List<Assignment>> source) {
      this.spec = spec;
      this.maps = maps;
      this.partitions = partitions;
      this.source = source;
    }

    synchronized List<Assignment> tasks() {
      if (tasks == null) {
        tasks = source.get();
      }
      return tasks;
    }
  }

  private final WindowJob job;
  private final SparkPlan identity;
  private final SparkPlan child;
  private final SQLConf conf;
  private final RDD<Object> input;

  /** Operators whose identities are equal plans share a shuffle. */
  public Distributor(WindowJob job, SparkPlan operator, SparkPlan identity) {
    this.job = job;
    this.identity = identity;
    child = operator.children().head();
    conf = operator.conf();
    input = TaskRdd.of(child);
  }

  /** No shuffle: each partition of the child holds whole keys. */
  public RDD<ColumnarBatch> inPlace() {
    WindowJob shipped = job;
    return new TaskRdd<Object, ColumnarBatch>(
        input,
        ColumnarBatch.class,
        (index, rows, context) ->
            shipped.evaluate(
                () -> {
                  MapTask tables =
                      new MapTask(
                          shipped,
                          new Bucketing.Unshuffled(),
                          Optional.empty(),
                          index,
                          rows,
                          context);
                  return Pull.map(Pull.flatMap(new Pull<>(tables), List::iterator), Payload::of);
                },
                context));
  }

  /** One task for each bucket, exactly as Spark's own exchange would have it. */
  public RDD<ColumnarBatch> clustered(int buckets) {
    MapStage maps = mapStage();
    Supplier<List<Assignment>> tasks =
        () -> {
          RowShuffle shuffle = maps.shuffle(job, new Bucketing.AsSpark(buckets), Optional.empty());
          return IntStream.range(0, buckets)
              .mapToObj(b -> new Assignment(List.of(shuffle.buckets(b, b + 1)), null))
              .toList();
        };
    return read(new Layout(job.spec(), maps, OptionalInt.of(buckets), tasks));
  }

  /** Whole keys, in as few tasks as adaptive execution would make of Spark's own exchange. */
  public RDD<ColumnarBatch> coalesced(int maxBuckets) {
    MapStage maps = mapStage();
    TaskSizes.Targets targets = targets();
    Spreader spreader = new Spreader(job, maps, targets, Integer.MAX_VALUE);
    LongUnaryOperator bytesPerTask = Coalescing.bytesPerTask(conf, targets.parallelism());
    return read(
        new Layout(
            job.spec(),
            maps,
            OptionalInt.empty(),
            () -> spreader.coalesced(targets.buckets(maxBuckets), bytesPerTask)));
  }

  /**
   * Tasks of even size. A key is split only if a recomputed input would give the same rows, since
   * carries are not recomputed with it, and only if that loses no order that the query gave its
   * {@link Ties}.
   *
   * @param keys the window's partition and order keys
   * @param maxBuckets the partitions that Spark's own exchange would have had
   */
  public RDD<ColumnarBatch> spread(
      List<SortOrder> keys, int maxBuckets, Optional<PreviewInput> previewable) {
    MapStage maps = mapStage();
    TaskSizes.Targets targets = targets();
    List<SortKey> breakers = TaskRdd.keepsOrder(input) ? List.of() : Ties.breakers(job.spec());
    // Which losers of a top-k limit remain depends on the order of the input.
    boolean dropsSameRows = job.topK() == null || TaskRdd.keepsOrder(input);
    boolean maySplit =
        dropsSameRows
            && Replay.givesSameRows(child, input)
            && (breakers.isEmpty() || !Ties.areOrdered(child, keys));
    WindowJob splittable = maySplit ? job.withSpec(job.spec().withTieBreakers(breakers)) : job;
    int buckets =
        targets.buckets(
            job.spec().keys().partition().isEmpty() ? conf.numShufflePartitions() : maxBuckets);
    // Without adaptive execution, Spark needs the number of partitions before any job has run.
    OptionalInt partitions =
        conf.adaptiveExecutionEnabled()
            ? OptionalInt.empty()
            : OptionalInt.of(targets.partitions(buckets));
    Spreader spreader =
        new Spreader(splittable, maps, targets, partitions.orElse(Integer.MAX_VALUE));
    // A preview would size the tasks for rows that the limit drops.
    Optional<PreviewInput> previewed = job.topK() == null ? previewable : Optional.empty();
    return read(
        new Layout(
            splittable.spec(),
            maps,
            partitions,
            () -> spreader.spread(buckets, maySplit, previewed)));
  }

  private RDD<ColumnarBatch> read(Layout own) {
    QueryShuffles.Shared<Layout> offer = new QueryShuffles.Shared<>(identity.canonicalized(), own);
    QueryShuffles.Shared<Layout> shared =
        conf.exchangeReuseEnabled() ? own.maps.query().share(offer) : offer;
    WindowJob split =
        job.withSpec(job.spec().withTieBreakers(shared.value().spec.keys().tieBreakers()));
    Supplier<List<ReaderRdd.Task<ColumnarBatch>>> tasks =
        () ->
            shared.value().tasks().stream()
                .map(task -> task.task(task.split() == null ? job : split))
                .toList();
    job.metrics().add(Metric.SHARED_SHUFFLES, shared == offer ? 0 : 1);
    return new ReaderRdd<>(
        input.sparkContext(),
        ColumnarBatch.class,
        tasks,
        shared.value().partitions,
        shared.value().maps::isIndeterminate);
  }

  /**
   * Payload bytes depend on row order, so our shuffle carries none of Spark's row checksums. Where
   * those would have caught changed rows, the plan has to say that rows may change.
   */
  private MapStage mapStage() {
    boolean mayChange = Replay.sparkChecksReruns(conf) && !Replay.givesSameRows(child, input);
    return new MapStage(input, mayChange, QueryShuffles.current(input.sparkContext()));
  }

  private TaskSizes.Targets targets() {
    return new TaskSizes.Targets(
        input.getNumPartitions(),
        input.sparkContext().defaultParallelism(),
        job.conf().taskBytes(),
        Settings.of(conf).bytes(Setting.PIECE_BYTES, 1));
  }
}
