package io.gpuscan.spark.internal.exchange;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.Optional;
import java.util.Properties;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.JobArtifactState;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import scala.Option;

/** What a thread's Spark jobs take from it: their query, job group, pool, session and jars. */
record Caller(
    SparkContext context,
    Properties properties,
    Option<SparkSession> session,
    Option<JobArtifactState> artifacts,
    ClassLoader loader) {
  static Caller current(SparkContext context) {
    return new Caller(
        context,
        (Properties) context.getLocalProperties().clone(),
        SparkSession.getActiveSession(),
        JobArtifactSet.getCurrentJobArtifactState(),
        Thread.currentThread().getContextClassLoader());
  }

  /** The id of the query's execution, if the thread works for one. */
  Optional<String> execution() {
    return Optional.ofNullable(properties.getProperty(SQLExecution.EXECUTION_ID_KEY()));
  }

  /** The query that the thread works for. Empty if there is none, or if its execution has ended. */
  Optional<QueryExecution> query() {
    return execution().map(id -> SQLExecution.getQueryExecution(Long.parseLong(id)));
  }

  /** A thread, not yet started, whose jobs count as this caller's. */
  Thread newThread(Runnable work) {
    Thread thread = new Thread(() -> run(work), "gpuscan-shuffle");
    thread.setDaemon(true);
    thread.setContextClassLoader(loader);
    return thread;
  }

  private void run(Runnable work) {
    context.setLocalProperties((Properties) properties.clone());
    Scala.optional(session).ifPresent(SparkSession::setActiveSession);
    if (artifacts.isEmpty()) {
      work.run();
      return;
    }
    JobArtifactSet.withActiveJobArtifactState(
        artifacts.get(),
        () -> {
          work.run();
          return null;
        });
  }
}
