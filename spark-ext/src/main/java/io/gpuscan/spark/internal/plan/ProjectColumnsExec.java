package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.LoopOutput;
import io.gpuscan.spark.internal.vectors.RowByRow;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * A projection that passes on the columns that it only picks or renames, and computes the others.
 */
public final class ProjectColumnsExec extends ColumnsExec {
  private final Seq<NamedExpression> columns;

  public ProjectColumnsExec(Seq<NamedExpression> columns, boolean fused, SparkPlan child) {
    super(fused, child);
    this.columns = columns;
  }

  /**
   * Our equivalent of Spark's projection, on an input of batches. Empty if it computes a nested
   * value, or reads one that we cannot.
   */
  static Optional<SparkPlan> of(ProjectExec stock, SparkPlan input) {
    ProjectColumnsExec project =
        new ProjectColumnsExec(seq(stock.projectList()), wouldFuse(stock), input);
    List<Expression> computed = project.computed();
    return computed.stream().noneMatch(value -> Encoding.of(value.dataType()) == Encoding.OPAQUE)
            && canEvaluate(computed, project.isFused())
        ? Optional.of(project)
        : Optional.empty();
  }

  @Override
  List<Expression> sources() {
    return list(columns).stream()
        .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
        .toList();
  }

  private List<Expression> computed() {
    return sources().stream().filter(source -> !(source instanceof Attribute)).toList();
  }

  boolean onlyPicks() {
    return computed().isEmpty();
  }

  @Override
  SparkPlan stock(SparkPlan input) {
    return new ProjectExec(columns, input);
  }

  @Override
  Work alone() {
    LoopOutput output = outputOf(List.of(this));
    Seq<Attribute> input = seq(child().output());
    List<Expression> values = computed().stream().map(value -> Trees.bind(value, input)).toList();
    return (batches, partition) ->
        values.isEmpty()
            ? Pull.map(batches, output::pick)
            : output.of(batches, RowByRow.projection(values, partition));
  }

  @Override
  ColumnsExec narrowed(AttributeSet wanted, Function<AttributeSet, SparkPlan> input) {
    List<NamedExpression> kept = list(columns).stream().filter(wanted::contains).toList();
    AttributeSet read = AttributeSet.apply(seq(kept.stream().map(Expression.class::cast).toList()));
    return new ProjectColumnsExec(seq(kept), isFused(), input.apply(read));
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return new ProjectColumnsExec(columns, isFused(), child);
  }

  @Override
  public List<Object> elements() {
    return List.of(columns, isFused(), child());
  }
}
