package io.gpuscan.spark.internal.shim;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/** The stages of a query that cannot start while one of our windows prepares its tasks. */
public final class BlockedStages {
  private BlockedStages() {}

  /** Spark 3.5 starts its stages in turn, from the one thread that is waiting for the window. */
  public static List<QueryStageExec> of(QueryExecution query) {
    return Trees.all(query.executedPlan())
        .filter(AdaptiveSparkPlanExec.class::isInstance)
        .flatMap(
            plan ->
                list(((AdaptiveSparkPlanExec) plan).context().stageCache().values().toList())
                    .stream())
        .filter(stage -> stage instanceof ShuffleQueryStageExec && !stage.isMaterialized())
        .map(QueryStageExec.class::cast)
        .toList();
  }
}
