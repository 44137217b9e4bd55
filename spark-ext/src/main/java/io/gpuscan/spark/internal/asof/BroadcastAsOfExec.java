package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.exec.AsOfJob;
import io.gpuscan.spark.internal.exec.RightSide;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.plan.EngineOperator;
import io.gpuscan.spark.internal.plan.ReadOnEngine;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.sql.internal.interop.CaseClass;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * Adds to each left row some columns of its closest broadcast right rows, which are NULL where
 * there is none. It keeps the partitions and the order of the left side.
 *
 * <p>The driver sorts the right side once and packs it ({@code RightSide}). An executor's tasks
 * share one unpacked copy ({@code RightTable}), and each searches it for its own left rows ({@code
 * AsOfBatches}).
 */
public final class BroadcastAsOfExec extends SparkPlan implements EngineOperator, CaseClass {
  private final Seq<Expression> leftOrder;
  private final Lookup.Picks picks;
  private final Seq<Attribute> found;
  private final SparkPlan left;
  private final SparkPlan right;
  private final UUID name = UUID.randomUUID();
  private Metrics metrics;

  /**
   * The right side has the columns of a {@link RightSide}.
   *
   * @param leftOrder the keys, and last the time
   */
  public BroadcastAsOfExec(
      Seq<Expression> leftOrder,
      Lookup.Picks picks,
      Seq<Attribute> found,
      SparkPlan left,
      SparkPlan right) {
    this.leftOrder = leftOrder;
    this.picks = picks;
    this.found = found;
    this.left = left;
    this.right = right;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(Stream.concat(list(left.output()).stream(), list(found).stream()).toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(list(found)));
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return seq(
        List.<Distribution>of(
            UnspecifiedDistribution$.MODULE$, new BroadcastDistribution(rightSide())));
  }

  @Override
  public Partitioning outputPartitioning() {
    return left.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(left.outputOrdering());
  }

  private RightSide rightSide() {
    return new RightSide(types(right), leftOrder.size() - 1);
  }

  private static List<DataType> types(SparkPlan plan) {
    return list(plan.output()).stream().map(Attribute::dataType).toList();
  }

  @Override
  public boolean supportsColumnar() {
    return EngineOperator.givesBatches(this);
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    Seq<Attribute> input = seq(left.output());
    List<Expression> columns = new ArrayList<>(Trees.fields(types(left)));
    List<Integer> order = new ArrayList<>();
    for (Expression key : list(leftOrder)) {
      Expression bound = Trees.bind(key, input);
      order.add(
          bound instanceof BoundReference field
              ? field.ordinal()
              : Columns.findOrAdd(columns, bound));
    }
    AsOfJob job =
        new AsOfJob(
            columns,
            order,
            rightSide(),
            right.executeBroadcast(),
            picks.looks(),
            picks.columns(),
            types(this),
            TaskConf.of(conf(), sparkContext()),
            joinMetrics(),
            name);
    return new TaskRdd<Object, ColumnarBatch>(
        TaskRdd.of(left),
        ColumnarBatch.class,
        (partition, rows, context) -> job.join(rows, partition, context));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return EngineOperator.rowsOf(this, doExecuteColumnar());
  }

  /** A merge join calls this in its task, when it needs no more of our rows. */
  @Override
  public void cleanupResources() {
    TaskScope.closeAll(name);
    super.cleanupResources();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return joinMetrics().byKey();
  }

  private synchronized Metrics joinMetrics() {
    if (metrics == null) {
      metrics =
          new Metrics(
              sparkContext(),
              EnumSet.of(
                  Metric.OUTPUT_ROWS,
                  Metric.GPU_ROWS,
                  Metric.CPU_ROWS,
                  Metric.RETRIES,
                  Metric.COPIED_BYTES,
                  Metric.PEAK_BYTES,
                  Metric.WAIT_TIME,
                  Metric.COPY_TIME,
                  Metric.SCAN_TIME));
      ReadOnEngine.metricsOf(left).ifPresent(metrics::include);
    }
    return metrics;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(leftOrder, seq(picks.looks()), found)).iterator();
  }

  @Override
  public Seq<SparkPlan> children() {
    return seq(List.of(left, right));
  }

  /** Spark calls this with Scala 2.13. */
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> next) {
    return new BroadcastAsOfExec(leftOrder, picks, found, next.apply(0), next.apply(1));
  }

  /** Spark calls this with Scala 2.12. */
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> next) {
    return withNewChildrenInternal(next.toIndexedSeq());
  }

  @Override
  public List<Object> elements() {
    return List.of(leftOrder, picks, found, left, right);
  }

  @Override
  public boolean equals(Object other) {
    return CaseClass.equal(this, other);
  }

  @Override
  public int hashCode() {
    return elements().hashCode();
  }
}
