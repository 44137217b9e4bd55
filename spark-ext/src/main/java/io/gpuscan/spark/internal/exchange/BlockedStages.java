package io.gpuscan.spark.internal.exchange;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Trees;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveExecutionContext;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/**
 * Finds the stages of a query that Spark may be unable to start while one of our windows prepares
 * its tasks. Adaptive execution starts stages in turn, from one thread. On Spark 3.5 that thread
 * itself waits for the window. On Spark 4 another one does, but it holds the lock of an exchange
 * meanwhile, and the first thread sometimes still needs that lock.
 */
public final class BlockedStages {
  /** The values are weak too, since each leads back to its key. */
  private static final Map<QueryExecution, WeakReference<AdaptiveExecutionContext>> CONTEXTS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private BlockedStages() {}

  /**
   * Call this with each plan that Spark prepares. We cannot ask a query for its plan later: a data
   * source may run a window while that plan is still being made.
   */
  public static void note(SparkPlan plan) {
    Trees.all(plan)
        .filter(AdaptiveSparkPlanExec.class::isInstance)
        .map(adaptive -> ((AdaptiveSparkPlanExec) adaptive).context())
        .forEach(context -> CONTEXTS.put(context.qe(), new WeakReference<>(context)));
  }

  /** Some of them may be running already. To start one again does nothing. */
  static List<QueryStageExec> of(QueryExecution query) {
    return Optional.ofNullable(CONTEXTS.get(query)).map(WeakReference::get).stream()
        .flatMap(context -> list(context.stageCache().values().toList()).stream())
        .filter(stage -> stage instanceof ShuffleQueryStageExec && !stage.isMaterialized())
        .map(QueryStageExec.class::cast)
        .toList();
  }
}
