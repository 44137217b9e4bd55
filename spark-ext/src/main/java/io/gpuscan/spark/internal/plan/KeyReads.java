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
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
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
   * Empty unless the input is a file scan that can be narrowed, one of our filters or projections
   * on batches, or a union of those.
   */
  static Optional<KeyRead> of(SparkPlan input, WindowJob job) {
    if (!suits(input)) {
      return Optional.empty();
    }
    List<Expression> columns = new ArrayList<>();
    job.columns().forEach(column -> columns.add(new Literal(null, column.dataType())));
    for (SortKey key : job.spec().keys().all()) {
      columns.set(
          key.column(), Trees.unbind(job.columns().get(key.column()), list(input.output())));
    }
    // An operator takes the session that is active when it is made.
    return Optional.of(input.session().withActive(() -> reading(input, columns)));
  }

  private static KeyRead reading(SparkPlan input, List<Expression> columns) {
    SparkPlan keys = narrowed(input, AttributeSet.apply(Scala.<Expression>seq(columns)));
    boolean allNarrowed = list(input.collectLeaves()).stream().allMatch(KeyReads::canNarrow);
    return new KeyRead(
        keys,
        allNarrowed ? Optional.of(ReadOnEngine.inputOf(keys, keys)) : Optional.empty(),
        columns.stream().map(key -> Trees.bind(key, keys.output())).toList());
  }

  private static boolean suits(SparkPlan plan) {
    return plan instanceof UnionExec
        ? list(plan.children()).stream().allMatch(KeyReads::suits)
        : plan instanceof ColumnsExec || canNarrow(plan);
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
    if (plan instanceof UnionExec union) {
      return narrowedUnion(union, read);
    }
    if (!canNarrow(plan)) {
      return plan;
    }
    FileSourceScanExec files = ReadOnEngine.withSparksReader((FileSourceScanExec) plan);
    return withColumns(files, read.$plus$plus(AttributeSet.apply(files.dataFilters())));
  }

  /** A union matches columns by position, so each of its inputs must give just the wanted ones. */
  private static SparkPlan narrowedUnion(UnionExec union, AttributeSet read) {
    List<Attribute> output = list(union.output());
    List<SparkPlan> inputs = new ArrayList<>();
    for (SparkPlan input : list(union.children())) {
      List<Attribute> all = list(input.output());
      List<Attribute> kept =
          IntStream.range(0, all.size())
              .filter(column -> read.contains(output.get(column)))
              .mapToObj(all::get)
              .toList();
      inputs.add(
          new ProjectColumnsExec(
              seq(List.<NamedExpression>copyOf(kept)),
              false,
              narrowed(input, AttributeSet.apply(seq(List.<Expression>copyOf(kept))))));
    }
    return new UnionExec(seq(inputs));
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
