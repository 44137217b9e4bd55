package io.gpuscan.spark.internal.resources;

import io.gpuscan.sql.internal.interop.Scala;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** One operator's metrics. Those that it was not given are not recorded. */
public final class Metrics implements Serializable {
  private final EnumMap<Metric, SQLMetric> values = new EnumMap<>(Metric.class);

  public Metrics(SparkContext context, Set<Metric> shown) {
    shown.forEach(metric -> values.put(metric, metric.create(context)));
  }

  /** Shows another's metrics too, which that one goes on recording. */
  public void include(Metrics other) {
    values.putAll(other.values);
  }

  public void add(Metric metric, long amount) {
    if (values.containsKey(metric)) {
      values.get(metric).add(amount);
    }
  }

  public <T> T timed(Metric metric, Supplier<T> work) {
    long start = System.nanoTime();
    T result = work.get();
    add(metric, System.nanoTime() - start);
    return result;
  }

  public scala.collection.immutable.Map<String, SQLMetric> byKey() {
    Map<String, SQLMetric> byKey = new HashMap<>();
    values.forEach((metric, value) -> byKey.put(metric.key(), value));
    return Scala.map(byKey);
  }
}
