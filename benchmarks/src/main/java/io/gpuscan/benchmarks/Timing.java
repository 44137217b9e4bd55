package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.resources.Metric;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * One run of a query.
 *
 * @param answer its one row, or no values if it was stopped after so many seconds
 * @param operators those of the plan that ran, from the top down
 */
record Timing(double seconds, List<Object> answer, List<Operator> operators, List<String> stages)
    implements Serializable {

  /** Metrics go by their keys, since another build of the extension may have other ones. */
  record Operator(String className, String name, Map<String, Long> metrics)
      implements Serializable {
    boolean isOurs() {
      return className.startsWith("io.gpuscan.");
    }

    long value(Metric metric) {
      return metrics.getOrDefault(metric.key(), 0L);
    }
  }

  static Timing stopped(double seconds) {
    return new Timing(seconds, List.of(), List.of(), List.of());
  }

  boolean finished() {
    return !answer.isEmpty();
  }

  /** Fails if a run that finished did not do its work on the engine that it was given. */
  Timing requireEngine(Query query, String engine) {
    if (finished() && !engine.equals("auto")) {
      long onGpu = total(Metric.GPU_ROWS);
      long onCpu = total(Metric.CPU_ROWS);
      if (engine.equals("gpu") ? onGpu == 0 || onCpu > 0 : onCpu == 0) {
        throw new IllegalStateException("it did not run on the " + engine + " engine");
      }
    }
    return this;
  }

  private long total(Metric metric) {
    return operators.stream().filter(Operator::isOurs).mapToLong(one -> one.value(metric)).sum();
  }
}
