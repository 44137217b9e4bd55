package io.gpuscan.spark.internal.parquet;

import io.gpuscan.spark.internal.resources.Metric;

/** Leaves a file, or the rest of it, to Spark's reader. */
final class Declined extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Metric reason;

  /**
   * @param reason the metric that counts such files
   */
  Declined(Metric reason, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
  }

  Metric reason() {
    return reason;
  }
}
