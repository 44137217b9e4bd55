package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.plan.Placement;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskKilledException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A Python UDF on Spark 3.5, TRANSFORM and {@code RDD.pipe} read our output on a thread of their
 * own, which may outlive the task.
 */
class OtherThreadTest extends EngineSuite {
  private static final String SHUFFLED =
      "SELECT gpu_cumsum(id) OVER (PARTITION BY id % 3 ORDER BY id) FROM range(0, 9000, 1, 1)";
  private static final String IN_PLACE =
      "SELECT gpu_cumsum(pause(id)) OVER (ORDER BY id) FROM range(0, 9000, 1, 1)";
  private static final String ARRAYS =
      "SELECT gpu_array_cumsum(array(pause(id), 1L)) FROM range(0, 9000, 1, 1)";

  // Tasks run in this JVM, so they and the test meet in static fields.
  private static volatile CompletableFuture<Void> paused;
  private static volatile CompletableFuture<Void> resumed;
  private static volatile CompletableFuture<Object> outcome;
  private static volatile Iterator<?> leftOver;

  @BeforeEach
  void prepare() {
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.shuffle.partitions", 1);
    paused = new CompletableFuture<>();
    resumed = new CompletableFuture<>();
    outcome = new CompletableFuture<>();
    UDF1<Long, Long> pause =
        id -> {
          if (id == 5000) {
            paused.complete(null);
            resumed.orTimeout(60, TimeUnit.SECONDS).join();
          }
          return id;
        };
    session.udf().register("pause", pause, DataTypes.LongType);
  }

  /** Spark's Python runner stops its thread in a listener, and counts on ours running later. */
  @Test
  void aLaterOperatorsListenerRunsBeforeWeFreeAnything() {
    runTask(
        window(SHUFFLED).executeColumnar(),
        (index, batches, context) -> {
          context.addTaskCompletionListener(
              (TaskCompletionListener)
                  ended ->
                      outcome.complete(
                          context.taskMemoryManager().getMemoryConsumptionForThisTask()));
          batches.next();
          return List.<Integer>of().iterator();
        });
    assertThat((Long) outcome.join()).isPositive();
  }

  @Test
  void memoryOutlivesTheTaskWhileAThreadWorksInIt() {
    runTask(window(IN_PLACE).executeColumnar(), OtherThreadTest::endWhileAThreadIsInside);
    long held = CpuEngine.get().bytesInUse();
    resumed.complete(null);
    assertThat(outcome.join()).isInstanceOf(TaskKilledException.class);
    assertThat(held).isPositive();
  }

  /**
   * The thread is between two windows, and the upper one is about to inherit the lower's memory.
   */
  @Test
  void stackedWindowsKeepTheirMemoryUnderAThread() {
    String below =
        "SELECT *, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY id) c FROM (SELECT id, id DIV 4500 k FROM range(0, 9000, 1, 2))";
    SparkPlan stack =
        window(
            "SELECT gpu_cumsum(pause(id) + c) OVER (PARTITION BY k ORDER BY id) FROM (%s)"
                .formatted(below));
    assertThat(((PrefixScanExec) stack).placement()).isEqualTo(Placement.IN_PLACE);
    runTask(stack.executeColumnar(), OtherThreadTest::endWhileAThreadIsInside);
    long held = engine.get().bytesInUse();
    resumed.complete(null);
    assertThat(outcome.join()).isInstanceOf(TaskKilledException.class);
    assertThat(held).isGreaterThan(9000 * 24);
  }

  @Test
  void theArrayOperatorStopsWhenItsTaskHasEnded() {
    set(Setting.ALWAYS_BATCH, true);
    set("spark.sql.inMemoryColumnarStorage.batchSize", 9000);
    runTask(plan(ARRAYS).execute(), OtherThreadTest::endWhileAThreadIsInside);
    resumed.complete(null);
    assertThat(outcome.join()).isInstanceOf(TaskKilledException.class);
  }

  /** An early end, with no error, could leave part of a partition in Spark's cache. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void readingAfterTheTaskHasEndedFails(int batchesRead) {
    runTask(
        window(SHUFFLED).executeColumnar(),
        (index, batches, context) -> {
          IntStream.range(0, batchesRead).forEach(batch -> batches.next());
          leftOver = batches;
          return List.<Integer>of().iterator();
        });
    assertThatThrownBy(leftOver::hasNext).isInstanceOf(TaskKilledException.class);
  }

  @Test
  void aBatchOutlivesItsTask() {
    runTask(
        window(SHUFFLED).executeColumnar(),
        (index, batches, context) -> {
          outcome.complete(batches.next());
          return List.<Integer>of().iterator();
        });
    assertThatQuery(SHUFFLED.replace("(id)", "(-id)")).runsAsPrefixScan();
    ColumnarBatch batch = (ColumnarBatch) outcome.join();
    assertThat(batch.column(batch.numCols() - 1).getLong(100)).isEqualTo(3 * 5050);
  }

  /** A merge join frees its inputs from its own thread, whichever thread is reading them. */
  @Test
  void aJoinThatIsDoneFreesNothingUnderAThread() {
    SparkPlan window = window(IN_PLACE);
    runTask(
        window.executeColumnar(),
        (index, batches, context) -> {
          readOnAnotherThread(batches, context);
          paused.join();
          window.cleanupResources();
          long held = CpuEngine.get().bytesInUse();
          resumed.complete(null);
          assertThat(outcome.join()).isEqualTo("finished");
          assertThat(held).isPositive();
          return List.<Integer>of().iterator();
        });
  }

  private static <T> Iterator<Integer> endWhileAThreadIsInside(
      int index, Iterator<T> output, TaskContext context) {
    readOnAnotherThread(output, context);
    paused.orTimeout(60, TimeUnit.SECONDS).join();
    return List.<Integer>of().iterator();
  }

  private static void readOnAnotherThread(Iterator<?> output, TaskContext context) {
    new Thread(
            () -> {
              TaskContext$.MODULE$.setTaskContext(context);
              try {
                output.forEachRemaining(item -> {});
                outcome.complete("finished");
              } catch (RuntimeException | Error failure) {
                outcome.complete(failure);
              }
            })
        .start();
  }

  private SparkPlan plan(String query) {
    return session.sql(query).queryExecution().executedPlan();
  }

  private SparkPlan window(String query) {
    return Plans.operators(plan(query))
        .filter(PrefixScanExec.class::isInstance)
        .findFirst()
        .orElseThrow();
  }

  private static <T> void runTask(RDD<T> input, TaskRdd.Body<T, Integer> body) {
    new TaskRdd<>(input, Integer.class, body).count();
  }
}
