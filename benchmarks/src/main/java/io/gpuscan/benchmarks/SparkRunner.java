package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Times one run of a statement on the Spark of this JVM, and stops it at a limit. */
final class SparkRunner implements Runner {
  private final SparkSession spark;
  private final SparkContext context;
  private final double limitSeconds;
  private final StageLog stages = new StageLog();

  /**
   * Different runs have different sessions, so that no setting of one reaches another. A rerun has
   * the same, because Spark 4 compiles its generated code anew for each session.
   */
  private final Map<Run, SparkSession> sessions = new HashMap<>();

  SparkRunner(SparkSession spark, double limitSeconds) {
    this.spark = spark;
    this.context = spark.sparkContext();
    this.limitSeconds = limitSeconds;
    context.addSparkListener(stages);
  }

  @Override
  public Timing time(Run run) {
    SparkSession session = sessions.computeIfAbsent(run, this::newSession);
    SparkSession.setActiveSession(session);
    return run.writesTo()
        .map(folder -> write(session, run, folder))
        .orElseGet(
            () ->
                execute(session, run.summary().of(session, run.text()), UnaryOperator.identity()));
  }

  private SparkSession newSession(Run run) {
    SparkSession session = spark.newSession();
    SparkSession.setActiveSession(session);
    run.settings().forEach(session.conf()::set);
    run.views().forEach((view, folder) -> addView(session, view, folder));
    return session;
  }

  /** Writes the rows to Parquet. The answer sums up the files, and is not timed. */
  private Timing write(SparkSession session, Run run, String folder) {
    session.sql(run.text()).limit(0).write().mode("overwrite").parquet(folder);
    addView(session, "output", folder);
    return execute(
        session,
        "INSERT OVERWRITE output " + run.text(),
        none -> {
          addView(session, "output", folder);
          return session.sql(run.summary().of(session, "SELECT * FROM output")).collectAsList();
        });
  }

  private static void addView(SparkSession session, String name, String folder) {
    session.read().parquet(folder).createOrReplaceTempView(name);
  }

  private Timing execute(SparkSession session, String sql, UnaryOperator<List<Row>> toAnswer) {
    // A collection also has Spark delete the last run's shuffle files.
    System.gc();
    settle();
    String group = UUID.randomUUID().toString();
    context.setJobGroup(group, sql, true);
    Alarm alarm = new Alarm(limitSeconds, () -> context.cancelJobGroup(group));
    long start = System.nanoTime();
    Dataset<Row> result;
    List<Row> rows;
    try (alarm) {
      result = session.sql(sql);
      rows = result.collectAsList();
    } catch (Exception failure) {
      if (!alarm.rang()) {
        throw Scala.<RuntimeException>raise(failure);
      }
      // The cancelled tasks must not take cores from the next run.
      stages.awaitIdle();
      return Timing.stopped(limitSeconds);
    } finally {
      context.clearJobGroup();
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    List<String> ran = settle();
    SparkPlan plan = statementOf(result.queryExecution().executedPlan());
    CometSource.requireIfEnabled(session, plan);
    Row answer = toAnswer.apply(rows).get(0);
    return new Timing(
        seconds,
        IntStream.range(0, answer.size()).mapToObj(answer::get).toList(),
        Plans.operators(plan).map(SparkRunner::describe).toList(),
        ran);
  }

  /** A command has run by the time that it has a plan, which holds the one that did the work. */
  private static SparkPlan statementOf(SparkPlan executed) {
    return Plans.operators(executed)
        .filter(CommandResultExec.class::isInstance)
        .map(command -> ((CommandResultExec) command).commandPhysicalPlan())
        .findFirst()
        .orElse(executed);
  }

  private static Timing.Operator describe(SparkPlan operator) {
    Map<String, Long> metrics = new HashMap<>();
    operator.metrics().foreach(entry -> metrics.put(entry._1(), entry._2().value()));
    return new Timing.Operator(operator.getClass().getName(), operator.nodeName(), metrics);
  }

  private List<String> settle() {
    try {
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException stuck) {
      throw new IllegalStateException("Spark's listeners did not finish.", stuck);
    }
    return stages.drain();
  }
}
