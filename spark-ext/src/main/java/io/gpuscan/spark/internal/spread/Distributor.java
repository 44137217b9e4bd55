package io.gpuscan.spark.internal.spread;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.exchange.Preparation;
import io.gpuscan.spark.internal.exchange.QueryShuffles;
import io.gpuscan.spark.internal.exchange.ReaderRdd;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.mapper.MapTask;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.rerun.Rerun;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Enumeration;

/** Builds the RDD of one window operator from that of its child. Building it runs no job. */
public final class Distributor {
  /** The tasks of a window, laid out once however many equal operators ask for them. */
  private record Layout(
      WindowSpec spec, OptionalInt partitions, Preparation<List<Assignment>> tasks) {}

  private final WindowJob job;
  private final SparkPlan identity;
  private final SparkPlan child;
  private final LogicalPlan logicalChild;
  private final SQLConf conf;
  private final RDD<Object> input;
  private final MapStage maps;

  /**
   * @param identity the operator without the details that do not affect its shuffle. Operators of
   *     one query whose identities are equal plans share a shuffle.
   */
  public Distributor(
      WindowJob job, SparkPlan operator, SparkPlan identity, LogicalPlan logicalChild) {
    this.job = job;
    this.identity = identity;
    this.logicalChild = logicalChild;
    child = operator.children().head();
    conf = operator.conf();
    input = TaskRdd.of(child);
    maps = new MapStage(input, QueryShuffles.current(input.sparkContext()));
  }

  /** No shuffle: each partition of the child holds whole keys. */
  public RDD<ColumnarBatch> inPlace() {
    WindowJob shipped = job;
    return new TaskRdd<Object, ColumnarBatch>(
        input,
        ColumnarBatch.class,
        (index, rows, context) ->
            shipped.evaluateInPlace(
                rows,
                index,
                rest -> {
                  MapTask tables =
                      new MapTask(
                          shipped,
                          new Bucketing.Unshuffled(),
                          Optional.empty(),
                          index,
                          rest,
                          context);
                  return Pull.map(Pull.flatMap(new Pull<>(tables), List::iterator), Payload::of);
                },
                context));
  }

  /** One task for each bucket, exactly as Spark's own exchange would have it. */
  public RDD<ColumnarBatch> clustered(int buckets) {
    Supplier<List<Assignment>> tasks =
        () -> {
          RowShuffle shuffle = maps.shuffle(job, new Bucketing.AsSpark(buckets), Optional.empty());
          return IntStream.range(0, buckets)
              .mapToObj(b -> new Assignment(List.of(shuffle.buckets(b, b + 1)), null))
              .toList();
        };
    return read(job.spec(), OptionalInt.of(buckets), tasks);
  }

  /**
   * Whole keys, in as few tasks as adaptive execution would make of Spark's own exchange.
   *
   * @param maxBuckets the partitions that Spark's own exchange would have had
   * @param lastStage whether no shuffle follows
   */
  public RDD<ColumnarBatch> coalesced(int maxBuckets, boolean lastStage) {
    Spreader spreader = new Spreader(Splitting.none(job), maps, targets(), coalescing(lastStage));
    return read(job.spec(), OptionalInt.empty(), () -> spreader.coalesced(maxBuckets));
  }

  /**
   * Tasks of even size, between which a key may be split.
   *
   * @param keys the window's partition keys, followed by its order keys
   */
  public RDD<ColumnarBatch> spread(
      List<SortOrder> keys, int maxBuckets, boolean lastStage, Optional<PreviewInput> previewable) {
    TaskSizes.Targets targets = targets();
    Splitting splitting = Splitting.of(job, child, rerun(), keys);
    int limit = isGlobal() ? conf.numShufflePartitions() : maxBuckets;
    OptionalInt partitions = promised(() -> targets.partitions(targets.buckets(limit)));
    Spreader spreader = new Spreader(splitting, maps, targets, coalescing(lastStage));
    // No preview under a top-k limit: it would size the tasks for rows that the limit drops.
    Optional<PreviewInput> previewed = job.topK() == null ? previewable : Optional.empty();
    return read(
        splitting.job().spec(),
        partitions,
        () -> spreader.spread(limit, partitions.orElse(Integer.MAX_VALUE), previewed));
  }

  /**
   * Tasks that depend only on the keys of the rows. For a window with partition keys, call this
   * only if adaptive coalescing is on.
   */
  public RDD<ColumnarBatch> repeatable(List<SortOrder> keys, int maxBuckets) {
    // Drop no rows early for a top-k limit. How many would be dropped depends on the width of the
    // rows, so the tasks would change with the columns that the query reads.
    WindowJob all = job.withAllRows();
    if (!isGlobal()) {
      RepeatableSpreader spreader = new RepeatableSpreader(Splitting.none(all), maps);
      Coalescing coalescing = coalescing(false);
      return read(job.spec(), OptionalInt.empty(), () -> spreader.keyed(maxBuckets, coalescing));
    }
    RepeatableSpreader spreader =
        new RepeatableSpreader(
            Splitting.of(all, child, rerun(), keys).withoutTieBreakers(all), maps);
    TaskSizes.Targets targets = targets();
    return read(
        job.spec(),
        promised(() -> RepeatableSpreader.MAX_GLOBAL_TASKS),
        () -> spreader.global(targets));
  }

  private boolean isGlobal() {
    return job.spec().keys().partition().isEmpty();
  }

  /**
   * The number of partitions to declare now, or empty if that can wait for the map stage. Without
   * adaptive execution, Spark needs the number before any job has run.
   */
  private OptionalInt promised(IntSupplier partitions) {
    return conf.adaptiveExecutionEnabled()
        ? OptionalInt.empty()
        : OptionalInt.of(partitions.getAsInt());
  }

  private Coalescing coalescing(boolean lastStage) {
    return Coalescing.of(conf, maps.context(), lastStage);
  }

  private RDD<ColumnarBatch> read(
      WindowSpec spec, OptionalInt partitions, Supplier<List<Assignment>> assignments) {
    Layout own = new Layout(spec, partitions, maps.query().prepare(maps.context(), assignments));
    QueryShuffles.Shared<Layout> offer = new QueryShuffles.Shared<>(identity.canonicalized(), own);
    QueryShuffles.Shared<Layout> shared =
        conf.exchangeReuseEnabled() && !isObserved() ? maps.query().share(offer) : offer;
    WindowJob split =
        job.withSpec(job.spec().withTieBreakers(shared.value().spec.keys().tieBreakers()));
    Supplier<List<ReaderRdd.Task<ColumnarBatch>>> tasks =
        () ->
            shared.value().tasks.get().stream()
                .map(task -> task.task(task.split() == null ? job : split))
                .toList();
    if (shared == offer) {
      maps.query().expect(own.tasks);
    } else {
      job.metrics().add(Metric.SHARED_SHUFFLES, 1);
    }
    return new ReaderRdd<>(
        input.sparkContext(), ColumnarBatch.class, tasks, shared.value().partitions, determinism());
  }

  /**
   * Whether the input has an {@code observe()}. Its shuffle is then not shared, because Spark
   * reports an observed metric from one copy of the input, even if that copy never ran.
   */
  private boolean isObserved() {
    return Trees.all(child).anyMatch(CollectMetricsExec.class::isInstance);
  }

  private Rerun rerun() {
    return Rerun.of(logicalChild, input);
  }

  /**
   * What Spark may assume of our output if it is computed again. A task restores the order of its
   * input, so the output is as deterministic as the input, unless the input's values may change.
   */
  private Enumeration.Value determinism() {
    return TaskRdd.keepsOrder(input) && !rerun().keeps(list(child.output()).stream())
        ? DeterministicLevel.UNORDERED()
        : input.outputDeterministicLevel();
  }

  private TaskSizes.Targets targets() {
    return new TaskSizes.Targets(
        input::getNumPartitions,
        input.sparkContext().defaultParallelism(),
        job.conf().taskBytes(),
        Settings.of(conf).bytes(Setting.PIECE_BYTES, 1));
  }
}
