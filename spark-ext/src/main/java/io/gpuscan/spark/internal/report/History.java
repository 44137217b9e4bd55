package io.gpuscan.spark.internal.report;

import io.gpuscan.spark.internal.asof.JoinSurvey;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the latest runs of each session's windows and as-of joins. A DataFrame cannot tell of
 * its own runs: {@code show} and {@code write} run another plan that is built on it, and so does
 * every action over Spark Connect.
 */
final class History extends SparkListener {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);
  private static final int RUNS_PER_SESSION = 100;
  private static final long WAIT_SECONDS = 10;
  private static final Map<SparkContext, History> BY_CONTEXT = new WeakHashMap<>();

  /**
   * An action that succeeded.
   *
   * @param plans the {@link Fingerprints} of the DataFrames that it counts for
   * @param settings those under which it was planned
   */
  record Run(
      Set<Integer> plans, Map<String, String> settings, long nanos, List<Finding> findings) {}

  /** Listeners hear of an action some time after it has returned, and this comes after that. */
  private record CaughtUp(CountDownLatch heard) implements SparkListenerEvent {
    @Override
    public boolean logEvent() {
      return false;
    }
  }

  private final Map<SparkSession, Deque<Run>> runs = new WeakHashMap<>();

  private History() {}

  /** It has a queue of its own, so that reading a plan never holds up another listener. */
  static History of(SparkContext context) {
    synchronized (BY_CONTEXT) {
      return BY_CONTEXT.computeIfAbsent(
          context,
          unused -> {
            History history = new History();
            context.listenerBus().addToQueue(history, "gpuscan");
            return history;
          });
    }
  }

  Optional<Run> latest(SparkSession session, LogicalPlan analysed) {
    CaughtUp marker = new CaughtUp(new CountDownLatch(1));
    session.sparkContext().listenerBus().post(marker);
    try {
      marker.heard.await(WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException interrupted) {
      throw Scala.<RuntimeException>raise(interrupted);
    }
    int plan = Fingerprints.of(analysed);
    synchronized (runs) {
      return runs.getOrDefault(session, new ArrayDeque<>()).stream()
          .filter(run -> run.plans.contains(plan))
          .findFirst();
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof CaughtUp marker) {
      marker.heard.countDown();
    } else if (event instanceof SparkListenerSQLExecutionEnd end
        && end.qe() != null
        && end.executionFailure().isEmpty()) {
      SQLConf.withExistingConf(
          end.qe().sparkSession().sessionState().conf(),
          () -> {
            try {
              remember(end.qe(), end.duration());
            } catch (Exception | StackOverflowError | LinkageError failure) {
              // Spark stops the whole application when a listener throws such an error.
              LOG.warn("The report will have no figures for this action.", failure);
            }
            return null;
          });
    }
  }

  private void remember(QueryExecution query, long nanos) {
    LogicalPlan analysed = query.analyzed();
    if (!analysed.containsPattern(TreePattern.WINDOW()) && !JoinSurvey.mayHaveOne(analysed)) {
      return;
    }
    Map<String, String> settings = PlanWatcher.settingsOf(query);
    Run run =
        new Run(
            Fingerprints.ofSources(analysed),
            settings,
            nanos,
            Findings.of(query, Settings.of(settings)));
    synchronized (runs) {
      Deque<Run> latest = runs.computeIfAbsent(query.sparkSession(), unused -> new ArrayDeque<>());
      latest.addFirst(run);
      if (latest.size() > RUNS_PER_SESSION) {
        latest.removeLast();
      }
    }
  }
}
