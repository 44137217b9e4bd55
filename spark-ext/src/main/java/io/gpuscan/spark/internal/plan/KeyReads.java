package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.spread.PreviewInput.KeyRead;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Narrows a window's scan to its keys, for a preview. A reader fetches a whole row group of each
 * column before it gives the first row.
 */
final class KeyReads {
  private KeyReads() {}

  /**
   * Empty unless the input is a file scan that can be narrowed, or one of our filters or
   * projections on batches.
   */
  static Optional<KeyRead> of(SparkPlan input, WindowJob job) {
    if (!(input instanceof ColumnsExec) && !canNarrow(input)) {
      return Optional.empty();
    }
    List<Expression> columns = new ArrayList<>();
    job.columns().forEach(column -> columns.add(new Literal(null, column.dataType())));
    for (SortKey key : job.spec().keys().all()) {
      columns.set(
          key.column(), Trees.unbind(job.columns().get(key.column()), list(input.output())));
    }
    SparkPlan scan = narrowed(input, AttributeSet.apply(Scala.<Expression>seq(columns)));
    return Optional.of(
        new KeyRead(scan, columns.stream().map(key -> Trees.bind(key, scan.output())).toList()));
  }

  /**
   * Whether a scan is cheap and safe to copy. A copy lists its files again and reruns its
   * subqueries, so the listing must be in memory, and it must have no subquery.
   */
  private static boolean canNarrow(SparkPlan plan) {
    return plan instanceof FileSourceScanExec files
        && files.supportsColumnar()
        && files.relation().location() instanceof InMemoryFileIndex
        && files.subqueries().isEmpty();
  }

  private static SparkPlan narrowed(SparkPlan plan, AttributeSet read) {
    if (plan instanceof ColumnsExec step) {
      return step.narrowed(read, below -> narrowed(step.child(), below));
    }
    if (!canNarrow(plan)) {
      return plan;
    }
    FileSourceScanExec files = ReadOnEngine.withSparksReader((FileSourceScanExec) plan);
    return withColumns(files, read.$plus$plus(AttributeSet.apply(files.dataFilters())));
  }

  /**
   * A copy of the scan that reads fewer columns from its files. Partition columns, which follow
   * those in the output, are all kept.
   */
  private static SparkPlan withColumns(FileSourceScanExec files, AttributeSet read) {
    StructField[] stored = files.requiredSchema().fields();
    List<Attribute> all = list(files.output());
    List<Attribute> output = new ArrayList<>();
    StructType schema = new StructType();
    for (int i = 0; i < all.size(); i++) {
      if (i >= stored.length || read.contains(all.get(i))) {
        output.add(all.get(i));
        schema = i < stored.length ? schema.add(stored[i]) : schema;
      }
    }
    StructType narrow = schema;
    return Trees.<SparkPlan>copy(
        files,
        old -> old == files.output() ? seq(output) : old == files.requiredSchema() ? narrow : old);
  }
}
