package io.gpuscan.spark.internal.exchange;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkException;
import org.apache.spark.scheduler.JobFailed;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/**
 * Stops our jobs when their query fails or ends. Adaptive execution cannot do that itself: it does
 * not know of them, and waits for them before it reports the failure of another stage.
 */
final class QueryWatcher extends SparkListener {
  /** Spark gets this long to see the failure first, or it might report ours as a second one. */
  private static final long GRACE_MILLIS = 250;

  private final Map<Integer, String> executionByJob = new HashMap<>();

  @Override
  public void onJobStart(SparkListenerJobStart start) {
    Optional.ofNullable(start.properties())
        .map(properties -> properties.getProperty(SQLExecution.EXECUTION_ID_KEY()))
        .ifPresent(execution -> executionByJob.put(start.jobId(), execution));
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd end) {
    String execution = executionByJob.remove(end.jobId());
    if (execution != null
        && end.jobResult() instanceof JobFailed failed
        && !isCancellation(failed.exception())) {
      CompletableFuture.delayedExecutor(GRACE_MILLIS, TimeUnit.MILLISECONDS)
          .execute(() -> Attempt.cancelAll(execution, failed::exception));
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionEnd end) {
      Attempt.cancelAll(
          String.valueOf(end.executionId()), () -> new SparkException("The query has ended."));
      Optional.ofNullable(end.qe()).ifPresent(QueryShuffles::clean);
    }
  }

  /** Spark also cancels jobs that a healthy query no longer needs. */
  private static boolean isCancellation(Exception failure) {
    return String.valueOf(failure.getMessage())
        .matches("(?s)(\\[SPARK_JOB_CANCELLED] )?Job \\d+ cancelled.*");
  }
}
