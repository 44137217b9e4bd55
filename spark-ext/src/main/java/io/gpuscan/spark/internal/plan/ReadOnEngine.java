package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.parquet.Decoder;
import io.gpuscan.spark.internal.parquet.EngineParquetFormat;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;

/** Lets the GPU read the Parquet scans that feed an {@link EngineOperator} within its stage. */
public final class ReadOnEngine {
  /**
   * How much to decode at once. It is modest, since a task holds a table's payloads in pinned
   * memory.
   */
  private static final long TABLE_BYTES = 32 << 20;

  /** The more rows a top-k limit sees at once, the more it drops. */
  private static final long TOP_K_TABLE_BYTES = 128 << 20;

  private static final Set<String> FORMATS =
      Set.of(
          ParquetFileFormat.class.getName(), "org.apache.spark.sql.delta.DeltaParquetFileFormat");

  /**
   * The operators that may stand between the scan and the window. A decoded batch is valid only
   * until the next is read, and none of these keeps a batch or reads on another thread.
   */
  private static final List<Class<?>> PASSED =
      List.of(
          ColumnsExec.class,
          FilterExec.class,
          ProjectExec.class,
          UnionExec.class,
          BroadcastHashJoinExec.class,
          BroadcastNestedLoopJoinExec.class,
          ColumnarToRowExec.class,
          InputAdapter.class,
          WholeStageCodegenExec.class);

  private ReadOnEngine() {}

  /**
   * Returns the operator's input with our file format in its scans. Whether there is a GPU to read
   * with is decided later, on each executor.
   */
  static SparkPlan inputOf(SparkPlan operator, SparkPlan input) {
    if (!isOn(operator) || scans(input).noneMatch(ReadOnEngine::suits)) {
      return input;
    }
    Metrics metrics =
        new Metrics(operator.sparkContext(), EnumSet.range(Metric.GPU_FILES, Metric.DECODE_TIME));
    boolean topK = operator instanceof PrefixScanExec window && window.topK().isPresent();
    return rewritten(input, topK ? TOP_K_TABLE_BYTES : TABLE_BYTES, metrics);
  }

  /** Whether the settings of an operator's session let the GPU read. */
  static boolean isOn(SparkPlan operator) {
    Settings settings = Settings.of(operator.conf());
    return settings.flag(Setting.GPU_READER) && Decoder.isPossibleOn(settings.engine());
  }

  /**
   * The reading metrics that the scans of an operator's input share, if any has our file format.
   */
  public static Optional<Metrics> metricsOf(SparkPlan input) {
    return scans(input)
        .flatMap(scan -> ours(scan).stream())
        .map(EngineParquetFormat::metrics)
        .findFirst();
  }

  /** Undoes the swap of formats, for a preview, which wants only the first rows of a file. */
  static FileSourceScanExec withSparksReader(FileSourceScanExec scan) {
    return ours(scan).map(format -> withFormat(scan, format.original())).orElse(scan);
  }

  private static Optional<EngineParquetFormat> ours(FileSourceScanExec scan) {
    return scan.relation().fileFormat() instanceof EngineParquetFormat format
        ? Optional.of(format)
        : Optional.empty();
  }

  private static SparkPlan rewritten(SparkPlan plan, long tableBytes, Metrics metrics) {
    if (plan instanceof FileSourceScanExec scan && suits(scan)) {
      ParquetFileFormat original = (ParquetFileFormat) scan.relation().fileFormat();
      return withFormat(scan, new EngineParquetFormat(original, tableBytes, metrics));
    }
    return isPassed(plan)
        ? Trees.mapChildren(plan, child -> rewritten(child, tableBytes, metrics))
        : plan;
  }

  static Stream<FileSourceScanExec> scans(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec scan) {
      return Stream.of(scan);
    }
    return isPassed(plan)
        ? list(plan.children()).stream().flatMap(ReadOnEngine::scans)
        : Stream.empty();
  }

  private static boolean isPassed(SparkPlan plan) {
    return PASSED.stream().anyMatch(type -> type.isInstance(plan));
  }

  /** Whether our format can serve a scan. It cannot supply the columns of {@code _metadata}. */
  static boolean suits(FileSourceScanExec scan) {
    HadoopFsRelation files = scan.relation();
    return FORMATS.contains(files.fileFormat().getClass().getName())
        && scan.supportsColumnar()
        && scan.output().size() == scan.requiredSchema().size() + files.partitionSchema().size();
  }

  private static FileSourceScanExec withFormat(FileSourceScanExec scan, FileFormat format) {
    HadoopFsRelation old = scan.relation();
    HadoopFsRelation relation =
        new HadoopFsRelation(
            old.location(),
            old.partitionSchema(),
            old.dataSchema(),
            old.bucketSpec(),
            format,
            old.options(),
            old.sparkSession());
    return (FileSourceScanExec)
        Trees.<SparkPlan>copy(scan, argument -> argument == old ? relation : argument);
  }
}
