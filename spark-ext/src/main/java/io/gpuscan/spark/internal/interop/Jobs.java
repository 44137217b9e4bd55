package io.gpuscan.spark.internal.interop;

import io.gpuscan.sql.internal.interop.Scala;
import org.apache.spark.FutureAction;
import org.apache.spark.SparkException;
import org.apache.spark.util.ThreadUtils;
import scala.concurrent.duration.Duration;

/** Waits for Spark jobs. */
public final class Jobs {
  private Jobs() {}

  /** Throws the job's own error. If this thread is interrupted, the job is cancelled. */
  public static <T> T await(FutureAction<T> job) {
    try {
      ThreadUtils.awaitReady(job, Duration.Inf());
      return job.value().get().get();
    } catch (SparkException failure) {
      throw Scala.<RuntimeException>raise(failure);
    } finally {
      if (!job.isCompleted()) {
        job.cancel();
      }
    }
  }
}
