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
   * Plans that read only the columns that the keys come from.
   *
   * @param firstRows for reading the first rows of a partition
   * @param allRows the same on the GPU's reader, where that is in use. Empty if some scan could not
   *     be narrowed, and still reads all its columns.
   * @param columns those of the window's table, bound to either plan. All but the keys are NULL.
   */
  public record KeyRead(
      SparkPlan firstRows, Optional<SparkPlan> allRows, List<Expression> columns) {}
}
