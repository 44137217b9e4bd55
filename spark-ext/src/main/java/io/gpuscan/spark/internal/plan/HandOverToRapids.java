package io.gpuscan.spark.internal.plan;

import io.gpuscan.spark.internal.rapids.ColumnsToRapidsExec;
import io.gpuscan.sql.internal.interop.Trees;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/** Where RAPIDS takes one of our results, gives it whole columns. Its rules have run by now. */
final class HandOverToRapids extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan original) {
    SparkPlan plan = Trees.mapChildren(original, this::apply);
    return plan.children().size() == 1
            && plan.children().head() instanceof EngineOperator
            && plan.children().head().supportsColumnar()
        ? ColumnsToRapidsExec.inPlaceOf(plan)
        : plan;
  }
}
