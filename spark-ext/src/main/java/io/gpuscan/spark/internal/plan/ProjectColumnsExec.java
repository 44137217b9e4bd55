package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.columns.BatchProjection;
import io.gpuscan.spark.internal.columns.Encoding;
import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * A projection that keeps batches as batches. It passes on the columns that it only picks or
 * renames, and computes the others, which are numbers, dates or the like.
 */
public final class ProjectColumnsExec extends JavaUnaryExec {
  private final Seq<NamedExpression> columns;

  public ProjectColumnsExec(Seq<NamedExpression> columns, SparkPlan child) {
    super(child);
    this.columns = columns;
  }

  static boolean canSelect(Seq<NamedExpression> columns) {
    return list(columns).stream()
        .map(ProjectColumnsExec::source)
        .allMatch(source -> source instanceof Attribute || canCompute(source));
  }

  private static boolean canCompute(Expression value) {
    return value.deterministic()
        && Encoding.of(value.dataType()).compareTo(Encoding.DOUBLE) <= 0
        && Trees.all(value).allMatch(node -> Encoding.of(node.dataType()) != Encoding.OPAQUE);
  }

  private static Expression source(NamedExpression column) {
    return column instanceof Alias alias ? alias.child() : (Expression) column;
  }

  /** What each column is made of. */
  List<Expression> sources() {
    return list(columns).stream().map(ProjectColumnsExec::source).toList();
  }

  private ProjectExec stock() {
    return new ProjectExec(columns, child());
  }

  @Override
  public Seq<Attribute> output() {
    return seq(stock().output());
  }

  @Override
  public Partitioning outputPartitioning() {
    return stock().outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(stock().outputOrdering());
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    List<Expression> bound =
        sources().stream().map(source -> Trees.bind(source, child().output())).toList();
    return new TaskRdd<ColumnarBatch, ColumnarBatch>(
        child().executeColumnar(),
        ColumnarBatch.class,
        (index, batches, context) -> Pull.map(batches, new BatchProjection(bound, index)::apply));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " gives only column batches.");
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return new ProjectColumnsExec(columns, child);
  }

  @Override
  public List<Object> elements() {
    return List.of(columns, child());
  }
}
