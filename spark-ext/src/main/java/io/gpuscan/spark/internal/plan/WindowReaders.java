package io.gpuscan.spark.internal.plan;

import java.util.Optional;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Finds the operators of Spark's that get a window's rows, in the window's own stage. */
final class WindowReaders {
  private WindowReaders() {}

  /** The window whose rows an operator gets, through any filters and projections. */
  static Optional<PrefixScanExec> windowUnder(SparkPlan operator) {
    SparkPlan input = operator.children().head();
    while (input instanceof ProjectExec
        || input instanceof FilterExec
        || input instanceof ColumnarToRowExec) {
      input = input.children().head();
    }
    return input instanceof PrefixScanExec window ? Optional.of(window) : Optional.empty();
  }
}
