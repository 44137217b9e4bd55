package io.gpuscan.benchmarks;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.StageInfo;

/** Describes each stage as it ends, and knows whether tasks are running. */
final class StageLog extends SparkListener {
  private final List<String> stages = new ArrayList<>();
  private int runningTasks;

  @Override
  public synchronized void onTaskStart(SparkListenerTaskStart event) {
    runningTasks++;
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
    runningTasks--;
    notifyAll();
  }

  /** Fails if tasks still run after a minute. */
  synchronized void awaitIdle() {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (runningTasks > 0) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException(runningTasks + " cancelled tasks did not end");
      }
      try {
        wait(1000);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("interrupted while tasks were ending", interrupted);
      }
    }
  }

  @Override
  public synchronized void onStageCompleted(SparkListenerStageCompleted event) {
    StageInfo stage = event.stageInfo();
    TaskMetrics tasks = stage.taskMetrics();
    stages.add(
        "at %s, %d tasks in %d ms: task time %d ms, CPU %d ms, GC %d ms, shuffle write %d ms for %d MiB"
            .formatted(
                Instant.ofEpochMilli((Long) stage.submissionTime().get()),
                stage.numTasks(),
                (Long) stage.completionTime().get() - (Long) stage.submissionTime().get(),
                tasks.executorRunTime(),
                tasks.executorCpuTime() / 1_000_000,
                tasks.jvmGCTime(),
                tasks.shuffleWriteMetrics().writeTime() / 1_000_000,
                tasks.shuffleWriteMetrics().bytesWritten() >> 20));
  }

  synchronized List<String> drain() {
    List<String> drained = List.copyOf(stages);
    stages.clear();
    return drained;
  }
}
