package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Looks into a plan that has run. */
public final class Plans {
  private Plans() {}

  /** Every operator, through adaptive stages. */
  public static Stream<SparkPlan> operators(SparkPlan plan) {
    boolean wrapper = plan instanceof AdaptiveSparkPlanExec || plan instanceof QueryStageExec;
    Stream<SparkPlan> below = inputs(plan).stream().flatMap(Plans::operators);
    return wrapper ? below : Stream.concat(Stream.of(plan), below);
  }

  /** The children of an operator, or the plan inside an adaptive plan or one of its stages. */
  public static List<SparkPlan> inputs(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return List.of(adaptive.executedPlan());
    }
    return plan instanceof QueryStageExec stage ? List.of(stage.plan()) : list(plan.children());
  }

  /** Each metric's total over this project's operators. */
  public static Map<Metric, Long> metrics(SparkPlan plan) {
    Map<Metric, Long> totals = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      totals.put(
          metric,
          operators(plan)
              .filter(
                  operator ->
                      operator instanceof JavaUnaryExec || operator instanceof EngineOperator)
              .flatMap(operator -> Scala.optional(operator.metrics().get(metric.key())).stream())
              .mapToLong(SQLMetric::value)
              .sum());
    }
    return totals;
  }
}
