package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.exchange.QueryShuffles;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.spread.Distributor;
import io.gpuscan.spark.internal.topk.TopK;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Shuffles, sorts and evaluates the functions over one window. It stands for Spark's exchange, sort
 * and window operators together, and keeps rows in columns from its child to its output.
 */
public final class PrefixScanExec extends JavaUnaryExec implements EngineOperator {
  private static final TreeNodeTag<Window> WINDOW = new TreeNodeTag<>("gpuscan.window");

  private final WindowCalls calls;
  private final Seq<Expression> callInputs;
  private final Seq<Attribute> results;
  private final Seq<Attribute> unread;
  private final Seq<Expression> partitionSpec;
  private final Seq<SortOrder> orderSpec;
  private final Option<TopK> topK;
  private final Placement placement;
  private final int buckets;
  private final UUID name = UUID.randomUUID();

  // Spark asks for these many times. To ask the child each time would take a stack of windows
  // exponential time.
  private transient volatile Seq<Attribute> output;
  private transient List<Integer> passedColumns;

  private Metrics metrics;
  private transient volatile RDD<ColumnarBatch> batches;

  /**
   * Each call is a window expression. The results are those of their {@link Translation}s in turn.
   *
   * @param unread the columns of the child that it does not pass on
   * @param topK lets it leave out rows beyond a rank. Those that remain may have too low a rank,
   *     though still beyond the limit, so a filter must follow.
   */
  public PrefixScanExec(
      WindowCalls calls,
      Seq<Expression> callInputs,
      Seq<Attribute> results,
      Seq<Attribute> unread,
      Seq<Expression> partitionSpec,
      Seq<SortOrder> orderSpec,
      Option<TopK> topK,
      Placement placement,
      int buckets,
      SparkPlan child) {
    super(child);
    this.calls = calls;
    this.callInputs = callInputs;
    this.results = results;
    this.unread = unread;
    this.partitionSpec = partitionSpec;
    this.orderSpec = orderSpec;
    this.topK = topK;
    this.placement = placement;
    this.buckets = buckets;
  }

  /** An operator that passes on all the columns of its child. */
  static PrefixScanExec of(
      List<Expression> calls,
      List<Attribute> results,
      Window window,
      Optional<TopK> topK,
      Placement placement,
      SparkPlan child) {
    List<Expression> inputs = WindowCalls.inputsOf(calls);
    PrefixScanExec scan =
        new PrefixScanExec(
            new WindowCalls(calls, inputs),
            seq(inputs),
            seq(results),
            seq(List.of()),
            seq(window.partitionSpec()),
            seq(window.orderSpec()),
            Option.apply(topK.orElse(null)),
            placement,
            1,
            child);
    scan.setTagValue(WINDOW, window);
    // A plan that is made on a thread with no active session has none of its own.
    Optional.ofNullable(scan.session()).ifPresent(own -> QueryShuffles.watch(own.sparkContext()));
    return scan;
  }

  /** The node that it was planned from. Spark's own link may lead to one above that. */
  Window window() {
    return getTagValue(WINDOW).get();
  }

  /** The logical plan of the child. A limit on a rank is this operator's own work. */
  LogicalPlan logicalChild() {
    return topK.isDefined() && window().child() instanceof WindowGroupLimit limit
        ? limit.child()
        : window().child();
  }

  List<Expression> calls() {
    return calls.over(list(callInputs));
  }

  /** Whether it has no functions, and only shuffles and sorts for Spark's window above it. */
  public boolean onlySorts() {
    return results.isEmpty();
  }

  public Placement placement() {
    return placement;
  }

  Seq<Expression> partitionSpec() {
    return partitionSpec;
  }

  Seq<SortOrder> orderSpec() {
    return orderSpec;
  }

  public Optional<TopK> topK() {
    return Scala.optional(topK);
  }

  PrefixScanExec placed(Placement newPlacement, int newBuckets, SparkPlan newChild) {
    return copy(unread, newPlacement, newBuckets, newChild);
  }

  PrefixScanExec without(List<Attribute> columns) {
    return copy(seq(columns), placement, buckets, child());
  }

  private PrefixScanExec copy(
      Seq<Attribute> newUnread, Placement newPlacement, int newBuckets, SparkPlan newChild) {
    PrefixScanExec copy =
        new PrefixScanExec(
            calls,
            callInputs,
            results,
            newUnread,
            partitionSpec,
            orderSpec,
            topK,
            newPlacement,
            newBuckets,
            newChild);
    copy.copyTagsFrom(this);
    return copy;
  }

  /** The positions of the child's columns that it passes on. */
  List<Integer> passedColumns() {
    if (passedColumns == null) {
      List<Attribute> input = list(child().output());
      AttributeSet dropped = AttributeSet.apply(Scala.<Expression>seq(list(unread)));
      passedColumns =
          IntStream.range(0, input.size())
              .filter(column -> !dropped.contains(input.get(column)))
              .boxed()
              .toList();
    }
    return passedColumns;
  }

  @Override
  public Seq<Attribute> output() {
    if (output == null) {
      List<Attribute> input = list(child().output());
      output =
          seq(
              Stream.concat(passedColumns().stream().map(input::get), list(results).stream())
                  .toList());
    }
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(list(results)));
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return placement == Placement.IN_PLACE
        ? seq(stock().requiredChildDistribution())
        : seq(super.requiredChildDistribution());
  }

  @Override
  public Partitioning outputPartitioning() {
    boolean global = partitionSpec.isEmpty();
    return switch (placement) {
      case IN_PLACE -> child().outputPartitioning();
      case CLUSTERED ->
          global ? SinglePartition$.MODULE$ : new HashPartitioning(partitionSpec, buckets);
      case COALESCED -> new KeysTogether(partitionSpec);
      case REPEATABLE -> global ? new GloballyOrdered(orderSpec) : new KeysTogether(partitionSpec);
      case SPREAD -> global ? new GloballyOrdered(orderSpec) : new UnknownPartitioning(0);
    };
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(stock().requiredChildOrdering().head());
  }

  private WindowExec stock() {
    return new WindowExec(seq(List.of()), partitionSpec, orderSpec, child());
  }

  @Override
  public boolean supportsColumnar() {
    return EngineOperator.givesBatches(this);
  }

  /** Spark 3.5 asks again for each action. The same RDD lets it reuse the shuffle's files. */
  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    if (batches == null) {
      batches = distribute();
    }
    return batches;
  }

  private RDD<ColumnarBatch> distribute() {
    WindowJob job = TableLayout.job(this, TaskConf.of(conf(), sparkContext()), scanMetrics(), name);
    // Windows that differ only in what they pass on can share a shuffle.
    Distributor distributor = new Distributor(job, this, without(List.of()), logicalChild());
    return switch (placement) {
      case IN_PLACE -> distributor.inPlace();
      case CLUSTERED -> distributor.clustered(buckets);
      case COALESCED -> distributor.coalesced(buckets, LastStage.holds(this));
      case REPEATABLE -> distributor.repeatable(list(outputOrdering()), buckets);
      case SPREAD ->
          distributor.spread(
              list(outputOrdering()), buckets, LastStage.holds(this), Previewable.of(child(), job));
    };
  }

  /** A merge join calls this in its task, when it needs no more of our rows. */
  @Override
  public void cleanupResources() {
    TaskScope.closeAll(name);
    super.cleanupResources();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return EngineOperator.rowsOf(this, doExecuteColumnar());
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return scanMetrics().byKey();
  }

  private synchronized Metrics scanMetrics() {
    if (metrics == null) {
      metrics = new Metrics(sparkContext(), EnumSet.range(Metric.OUTPUT_ROWS, Metric.SCAN_TIME));
      ReadOnEngine.metricsOf(child()).ifPresent(metrics::include);
    }
    return metrics;
  }

  @Override
  public String nodeName() {
    return onlySorts() ? "WindowSort" : super.nodeName();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    String shuffle =
        placement.name().toLowerCase(Locale.ROOT)
            + (placement == Placement.CLUSTERED ? "(" + buckets + ")" : "");
    return Scala.<Object>seq(List.of(seq(calls()), partitionSpec, orderSpec, topK, shuffle))
        .iterator();
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return placed(placement, buckets, child);
  }

  @Override
  public List<Object> elements() {
    return List.of(
        calls,
        callInputs,
        results,
        unread,
        partitionSpec,
        orderSpec,
        topK,
        placement,
        buckets,
        child());
  }
}
