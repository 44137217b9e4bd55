package io.gpuscan.spark.internal.report;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.asof.BroadcastAsOfExec;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.parquet.Decoder;
import io.gpuscan.spark.internal.plan.EngineOperator;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.WindowSurvey;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Says which reader takes the files below a window or a join, and why. */
final class Readers {
  private static final String ONLY_PARQUET =
      "the GPU reads only Parquet files and Delta tables, through Spark's default source for them";

  /** Why a file was left to Spark's reader, by the metric that counts such files. */
  private static final Map<Metric, String> CAUSES =
      new EnumMap<>(
          Map.of(
              Metric.FILES_WITH_NO_GPU, "the executor has no usable GPU",
              Metric.SMALL_FILES,
                  "there is too little to decode for the GPU to be faster. It gains from larger files and row groups",
              Metric.FILES_OF_OTHER_TYPES,
                  "a column is nested, or is stored in a way that the GPU does not read. Select only the columns that you need",
              Metric.FILES_OF_OTHER_FORMATS,
                  "the GPU does not read an encoding or a feature in use, such as DELTA encodings, encryption or deletion vectors",
              Metric.FILES_WITH_SKIPPED_PAGES,
                  "a filter lets it skip pages, so it reads less than the GPU would",
              Metric.FILES_OVER_BUDGET,
                  "a row group did not fit in memory. Write smaller row groups, or raise %s and %s"
                      .formatted(Setting.TASK_BYTES.key(), Setting.DEVICE_BYTES.key()),
              Metric.FILES_NOT_DECODED,
                  "the GPU met very old dates or a damaged page, or it failed. The executor's log has the cause, at the level INFO"));

  private final Settings settings;

  Readers(Settings settings) {
    this.settings = settings;
  }

  /** Empty if it reads no files, or only reads them through another window. */
  List<String> of(SparkPlan operator) {
    List<String> counted = counted(operator);
    List<String> sentences = new ArrayList<>(counted);
    for (SparkPlan scan : Plans.inputs(operator).stream().flatMap(Readers::scans).toList()) {
      Optional<String> obstacle = obstacle(scan, operator);
      if (obstacle.isPresent()) {
        sentences.add("Spark's reader takes %s, because %s.".formatted(name(scan), obstacle.get()));
      } else if (counted.isEmpty()) {
        sentences.add(
            "The GPU may read %s. Each executor decides that for each file, as it reads."
                .formatted(name(scan)));
      }
    }
    return sentences.stream().distinct().toList();
  }

  private static List<String> counted(SparkPlan operator) {
    List<String> sentences = new ArrayList<>();
    long onGpu = Figures.value(operator, Metric.GPU_FILES);
    if (onGpu > 0) {
      sentences.add("The GPU read " + Words.count(onGpu, "Parquet file") + ".");
    }
    CAUSES.forEach(
        (metric, cause) -> {
          long files = Figures.value(operator, metric);
          if (files > 0) {
            sentences.add(
                "Spark's reader took %s, because %s."
                    .formatted(Words.count(files, "Parquet file"), cause));
          }
        });
    return sentences;
  }

  private static Stream<SparkPlan> scans(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec || plan instanceof BatchScanExec) {
      return Stream.of(plan);
    }
    return WindowSurvey.computedBy(plan).isPresent() || plan instanceof BroadcastAsOfExec
        ? Stream.empty()
        : Plans.inputs(plan).stream().flatMap(Readers::scans);
  }

  private static String name(SparkPlan scan) {
    if (!(scan instanceof FileSourceScanExec files)) {
      return "the table";
    }
    return Scala.optional(files.tableIdentifier())
        .map(table -> "the table " + table.table())
        .or(
            () ->
                list(files.relation().location().rootPaths()).stream()
                    .findFirst()
                    .map(path -> "the files of " + path.getName()))
        .orElse("the files");
  }

  private Optional<String> obstacle(SparkPlan scan, SparkPlan operator) {
    if (!(scan instanceof FileSourceScanExec files
        && files.relation().fileFormat() instanceof ParquetFileFormat)) {
      return Optional.of(ONLY_PARQUET);
    } else if (!(operator instanceof EngineOperator)) {
      return Optional.of("the GPU reads only for an accelerated window or an as-of join");
    } else if (!settings.flag(Setting.GPU_READER)) {
      return Optional.of(Setting.GPU_READER.key() + " is false");
    } else if (!Decoder.isPossibleOn(settings.engine())) {
      return Optional.of(Setting.ENGINE.key() + " is cpu");
    } else if (WindowSurvey.scansFeeding(operator).stream().noneMatch(near -> near == files)) {
      return Optional.of(
          "the rows first pass through a shuffle, a broadcast, an aggregation or a similar step");
    }
    return WindowSurvey.suitsTheGpu(files)
        ? Optional.empty()
        : Optional.of(
            files.supportsColumnar()
                ? "the query reads a _metadata column, or another library extends the Parquet format"
                : "Spark reads them row by row, as it does with over 100 columns or with its vectorized reader off");
  }
}
