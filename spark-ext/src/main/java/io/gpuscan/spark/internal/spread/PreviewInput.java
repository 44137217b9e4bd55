package io.gpuscan.spark.internal.spread;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A window's input, whose first rows are cheap to read twice.
 *
 * @param bytes the size of its source
 * @param keyScan a cheaper way to its keys, if there is one
 */
public record PreviewInput(long bytes, Optional<KeyScan> keyScan) {
  /**
   * A scan of only the columns that the keys come from.
   *
   * @param columns those of the window's table, bound to the scan. All but the keys are NULL.
   */
  public record KeyScan(SparkPlan scan, List<Expression> columns) {}
}
