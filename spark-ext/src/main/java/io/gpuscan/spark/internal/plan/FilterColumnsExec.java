package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.vectors.LoopOutput;
import io.gpuscan.spark.internal.vectors.RowByRow;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** A filter that only notes which rows of a batch pass. Whoever reads a column skips the others. */
public final class FilterColumnsExec extends ColumnsExec {
  private final Expression condition;
  private Metrics metrics;

  public FilterColumnsExec(Expression condition, boolean fused, SparkPlan child) {
    super(fused, child);
    this.condition = condition;
  }

  /** Our equivalent of Spark's filter, on an input of batches. Empty if we cannot evaluate it. */
  static Optional<SparkPlan> of(FilterExec stock, SparkPlan input) {
    boolean fused = wouldFuse(stock);
    return canEvaluate(List.of(stock.condition()), fused)
        ? Optional.of(new FilterColumnsExec(stock.condition(), fused, input))
        : Optional.empty();
  }

  @Override
  List<Attribute> sources() {
    return list(child().output());
  }

  @Override
  SparkPlan stock(SparkPlan input) {
    return new FilterExec(condition, input);
  }

  @Override
  Work alone() {
    LoopOutput output = outputOf(List.of(this));
    Expression bound = Trees.bind(condition, seq(child().output()));
    SQLMetric passed = passedRows();
    return (batches, partition) -> output.of(batches, RowByRow.filter(bound, passed, partition));
  }

  SQLMetric passedRows() {
    return longMetric(Metric.OUTPUT_ROWS.key());
  }

  @Override
  ColumnsExec narrowed(AttributeSet wanted, Function<AttributeSet, SparkPlan> input) {
    return new FilterColumnsExec(
        condition, isFused(), input.apply(wanted.$plus$plus(references())));
  }

  @Override
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics = new Metrics(sparkContext(), EnumSet.of(Metric.OUTPUT_ROWS));
    }
    return metrics.byKey();
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return new FilterColumnsExec(condition, isFused(), child);
  }

  @Override
  public List<Object> elements() {
    return List.of(condition, isFused(), child());
  }
}
