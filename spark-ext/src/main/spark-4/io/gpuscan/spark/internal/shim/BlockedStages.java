package io.gpuscan.spark.internal.shim;

import java.util.List;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** The stages of a query that cannot start while one of our windows prepares its tasks. */
public final class BlockedStages {
  private BlockedStages() {}

  /** There are none, since Spark 4 starts each stage from a thread of its own. */
  public static List<QueryStageExec> of(QueryExecution query) {
    return List.of();
  }
}
