package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.EnumMap;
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
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return operators(adaptive.executedPlan());
    }
    if (plan instanceof QueryStageExec stage) {
      return operators(stage.plan());
    }
    return Stream.concat(Stream.of(plan), list(plan.children()).stream().flatMap(Plans::operators));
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
