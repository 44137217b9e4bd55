package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Comet;
import io.gpuscan.spark.internal.spread.PreviewInput;
import io.gpuscan.spark.internal.spread.PreviewInput.KeyRead;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/**
 * Recognises inputs whose first rows are cheap to read twice: files or ranges, perhaps filtered,
 * projected or united.
 */
final class Previewable {
  /**
   * The operators that a preview can read through. Our filter gives a batch for each batch that it
   * reads, so a preview can stop early. Spark's filter is not listed, since it might read a whole
   * partition to find its first rows.
   */
  private static final List<Class<?>> STREAMING =
      List.of(
          ProjectExec.class,
          ProjectColumnsExec.class,
          FilterColumnsExec.class,
          UnionExec.class,
          ColumnarToRowExec.class,
          InputAdapter.class,
          WholeStageCodegenExec.class);

  private Previewable() {}

  /**
   * How to preview a window's input. Empty if the window has partition keys and so needs no
   * preview, if the input is costly to read twice, or if the preview would call the user's code.
   */
  static Optional<PreviewInput> of(SparkPlan input, WindowJob job) {
    OptionalLong bytes =
        job.spec().keys().partition().isEmpty() ? bytes(input) : OptionalLong.empty();
    if (bytes.isEmpty()) {
      return Optional.empty();
    }
    Optional<KeyRead> keys = KeyReads.of(input, job);
    boolean callsUser =
        UserCode.isIn(keys.map(KeyRead::columns).orElse(job.columns()))
            || Trees.all(keys.map(KeyRead::firstRows).orElse(input))
                .anyMatch(plan -> UserCode.isIn(list(Comet.original(plan).expressions())));
    return callsUser ? Optional.empty() : Optional.of(new PreviewInput(bytes.getAsLong(), keys));
  }

  /**
   * The size of the source, or empty if the plan is not cheap to read twice. The plan's subqueries
   * must have run.
   */
  private static OptionalLong bytes(SparkPlan plan) {
    SparkPlan stock = Comet.original(plan);
    // Skip a scan of Comet's that has subqueries: Comet runs copies of them, so these never ran.
    if (stock instanceof FileSourceScanExec files && (stock == plan || !hasSubquery(files))) {
      return OptionalLong.of(
          Arrays.stream(files.inputRDD().partitions())
              .flatMap(partition -> Arrays.stream(((FilePartition) partition).files()))
              .mapToLong(PartitionedFile::length)
              .sum());
    }
    if (stock instanceof RangeExec range) {
      return OptionalLong.of((long) (8 * range.numElements().doubleValue()));
    }
    if (!STREAMING.contains(stock.getClass())) {
      return OptionalLong.empty();
    }
    List<OptionalLong> inputs = list(plan.children()).stream().map(Previewable::bytes).toList();
    return inputs.contains(OptionalLong.empty())
        ? OptionalLong.empty()
        : OptionalLong.of(inputs.stream().mapToLong(OptionalLong::getAsLong).sum());
  }

  private static boolean hasSubquery(SparkPlan plan) {
    return !plan.subqueries().isEmpty();
  }
}
