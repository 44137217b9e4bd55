package io.gpuscan.spark.internal.spread;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A window's input, whose first rows are cheap to read twice.
 *
 * @param bytes the size of its source
 * @param keyRead a cheaper way to its keys, if there is one
 */
public record PreviewInput(long bytes, Optional<KeyRead> keyRead) {
  /**
   * A plan that reads only the columns that the keys come from.
   *
   * @param columns those of the window's table, bound to the plan. All but the keys are NULL.
   */
  public record KeyRead(SparkPlan plan, List<Expression> columns) {}
}
