package io.gpuscan.spark.internal.report;

import io.gpuscan.spark.internal.config.EngineChoice;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.report.Report.Line;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.Utils;

/** Puts the metrics of one window or one join into words. */
final class Figures {
  private final List<? extends SparkPlan> operators;
  private final Settings settings;

  /** The first operator is the one that reads the input. */
  Figures(List<? extends SparkPlan> operators, Settings settings) {
    this.operators = operators;
    this.settings = settings;
  }

  static long value(SparkPlan operator, Metric metric) {
    return Scala.optional(operator.metrics().get(metric.key()))
        .map(recorded -> Math.max(0, recorded.value()))
        .orElse(0L);
  }

  /** Empty until a row has been computed. */
  List<Line> lines() {
    if (operators.isEmpty() || first(Metric.GPU_ROWS) + first(Metric.CPU_ROWS) == 0) {
      return List.of();
    }
    return List.of(
        new Line("Engine", engine()),
        new Line("Rows", rows()),
        new Line("Spills", spills()),
        new Line("Time", time()));
  }

  private long first(Metric metric) {
    return value(operators.get(0), metric);
  }

  private long total(Metric... metrics) {
    return operators.stream()
        .flatMap(operator -> Stream.of(metrics).map(metric -> value(operator, metric)))
        .reduce(0L, Long::sum);
  }

  private String engine() {
    long gpu = first(Metric.GPU_ROWS);
    long cpu = first(Metric.CPU_ROWS);
    if (cpu == 0) {
      return "GPU.";
    }
    return gpu == 0
        ? "CPU, because " + whyTheCpu() + "."
        : "GPU for %s. CPU for %s, because %s."
            .formatted(Words.count(gpu, "row"), Words.count(cpu, "row"), whyTheCpu());
  }

  private String whyTheCpu() {
    if (settings.engine() == EngineChoice.CPU) {
      return Setting.ENGINE.key() + " is cpu";
    } else if (first(Metric.GPU_MISSES) + first(Metric.FILES_WITH_NO_GPU) > 0) {
      return "an executor has no usable GPU. SELECT gpu_info() says why";
    } else if (first(Metric.PAGED_ROWS) > 0) {
      return "the rows of one key did not fit in memory";
    } else if (first(Metric.RETRIES) > 0) {
      return "the GPU ran out of memory. Raise %s, or lower %s"
          .formatted(Setting.DEVICE_BYTES.key(), Setting.GPU_TASKS.key());
    }
    return "the tasks had fewer than %s at a time, which is too few to gain from a GPU"
        .formatted(Words.count(settings.count(Setting.MIN_GPU_ROWS), "row"));
  }

  private String rows() {
    long dropped = total(Metric.DROPPED_ROWS);
    String all = Words.count(first(Metric.GPU_ROWS) + first(Metric.CPU_ROWS) + dropped, "row");
    return dropped == 0
        ? all + " went in."
        : "%s went in. The limit on the rank dropped %s before they were sorted."
            .formatted(all, Words.count(dropped, "row"));
  }

  private String spills() {
    long bytes = total(Metric.SPILL_BYTES, Metric.MAP_SPILL_BYTES);
    return bytes == 0
        ? "None."
        : "%s went to disk. To spill less, select fewer columns before this step, or raise the executors' memory and %s."
            .formatted(Utils.bytesToString(bytes), Setting.TASK_BYTES.key());
  }

  /** The time to receive rows is left out, since it may include that of the operators below. */
  private String time() {
    Map<String, Long> steps = new LinkedHashMap<>();
    steps.put("reading files", total(Metric.FILE_READ_TIME, Metric.DECODE_TIME));
    steps.put("copying rows", total(Metric.PACK_TIME, Metric.UNPACK_TIME, Metric.COPY_TIME));
    steps.put("waiting for the GPU", total(Metric.WAIT_TIME));
    steps.put("sorting", total(Metric.SORT_TIME));
    steps.put("computing", total(Metric.SCAN_TIME));
    List<String> spent =
        steps.entrySet().stream()
            .filter(step -> step.getValue() >= Words.MILLISECOND)
            .map(step -> Words.time(step.getValue()) + " " + step.getKey())
            .toList();
    return spent.isEmpty()
        ? "No step took as much as a millisecond."
        : "Its tasks together spent " + Words.series(spent) + ".";
  }
}
