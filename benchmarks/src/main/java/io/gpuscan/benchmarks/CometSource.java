package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.interop.Comet;
import io.gpuscan.spark.internal.plan.Plans;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/** Has Comet's native scan read the files, in the sessions that set {@link #ENABLED}. */
final class CometSource {
  static final String ENABLED = "spark.comet.enabled";

  private static final String EXTENSION = "org.apache.comet.CometSparkSessionExtensions";

  private CometSource() {}

  /** Adds what Comet needs at Spark's start. The user's own settings stay. */
  static void configure(Map<String, String> settings, int executors) {
    if (CometSource.class.getResource("/" + EXTENSION.replace('.', '/') + ".class") == null) {
      throw new IllegalArgumentException(
          "Comet is not on the class path. For an offline host, use dev/offline/pack.py --comet.");
    }
    settings.merge("spark.sql.extensions", EXTENSION, (first, last) -> first + "," + last);
    // Tasks then take their memory from this pool, so it is as large as the heap's would be.
    long pool = (long) (0.6 * Runtime.getRuntime().maxMemory()) / Math.max(1, executors);
    Map.of(
            ENABLED,
            "false",
            "spark.shuffle.manager",
            Comet.SHUFFLE_MANAGER,
            "spark.memory.offHeap.enabled",
            "true",
            "spark.memory.offHeap.size",
            String.valueOf(pool),
            // It would follow the pool off the heap, and move Spark's own floor.
            "spark.sql.columnVector.offheap.enabled",
            "false")
        .forEach(settings::putIfAbsent);
  }

  /** Comet turns itself off with only a warning, as when its library does not load. */
  static void requireIfEnabled(SparkSession session, SparkPlan plan) {
    if (session.conf().get(ENABLED, "false").equals("true")
        && Plans.operators(plan).noneMatch(Comet::owns)) {
      throw new IllegalStateException("Comet did not read its input");
    }
  }
}
