package io.gpuscan.spark.internal.plan;

import io.gpuscan.spark.internal.rapids.ColumnsToRapidsExec;
import io.gpuscan.sql.internal.interop.Trees;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/** Where RAPIDS takes a window's result, gives it whole columns. RAPIDS' rules have run by now. */
final class HandOverToRapids extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan original) {
    SparkPlan plan = Trees.mapChildren(original, this::apply);
    return plan.children().size() == 1
            && plan.children().head() instanceof PrefixScanExec window
            && window.supportsColumnar()
        ? ColumnsToRapidsExec.inPlaceOf(plan)
        : plan;
  }
}
