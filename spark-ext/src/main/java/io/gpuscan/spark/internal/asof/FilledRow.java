package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.function.Look;
import io.gpuscan.spark.internal.asof.MergedRows.Place;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.window.BuiltinAggregate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.BitwiseOr;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Lead;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;

/**
 * The closest right row in one direction, as window functions over the merged rows.
 *
 * <p>Each right column is filled into the left rows by a function that skips NULLs. That would also
 * skip a NULL of the right row itself, so every right row has flags that say which of its values
 * are NULL, and those are filled in the same way. The columns themselves are never rewritten.
 */
final class FilledRow implements Candidate {
  private final MergedRows rows;
  private final Look look;
  private final boolean accelerated;
  private final List<NamedExpression> calls = new ArrayList<>();
  private final Map<ExprId, Expression> values = new HashMap<>();
  private final Expression exists;

  /**
   * Fills in some columns of the right side.
   *
   * @param place of the right rows that it may choose
   * @param accelerated whether our operator will evaluate the functions
   */
  FilledRow(
      ClosestJoin join,
      MergedRows rows,
      Look look,
      Place place,
      List<Attribute> columns,
      boolean accelerated) {
    this.rows = rows;
    this.look = look;
    this.accelerated = accelerated;
    List<Attribute> nullable = new ArrayList<>();
    Expression witness = null;
    for (Attribute column : columns) {
      Attribute filled = fill(rows.only(place, column));
      values.put(column.exprId(), filled);
      if (column.nullable() && !column.semanticEquals(join.rightTime())) {
        nullable.add(column);
      } else {
        witness = filled;
      }
    }
    for (int from = 0; from < nullable.size(); from += Integer.SIZE) {
      List<Attribute> group =
          nullable.subList(from, Math.min(from + Integer.SIZE, nullable.size()));
      Attribute flags = fill(rows.only(place, nullFlags(group)));
      for (int bit = 0; bit < group.size(); bit++) {
        Expression isValue =
            new EqualTo(new BitwiseAnd(flags, Trees.literal(1 << bit)), Trees.literal(0));
        values.compute(group.get(bit).exprId(), (id, filled) -> Columns.when(isValue, filled));
      }
      witness = flags;
    }
    exists = new IsNotNull(witness != null ? witness : fill(rows.only(place, Trees.literal(true))));
  }

  List<NamedExpression> calls() {
    return calls;
  }

  @Override
  public Expression exists() {
    return exists;
  }

  @Override
  public Expression evaluate(Expression expression) {
    return Columns.substitute(expression, values);
  }

  private static Expression nullFlags(List<Attribute> group) {
    return IntStream.range(0, group.size())
        .<Expression>mapToObj(
            bit -> new If(new IsNull(group.get(bit)), Trees.literal(1 << bit), Trees.literal(0)))
        .reduce(BitwiseOr::new)
        .orElseThrow();
  }

  private Attribute fill(Attribute column) {
    Expression function;
    WindowFrame frame;
    if (!look.isForward()) {
      function =
          new BuiltinAggregate("asof_backward", new Last(column, true)).toAggregateExpression();
      frame =
          new SpecifiedWindowFrame(
              RowFrame$.MODULE$, UnboundedPreceding$.MODULE$, CurrentRow$.MODULE$);
    } else if (accelerated) {
      function =
          new BuiltinAggregate("asof_forward", new First(column, true)).toAggregateExpression();
      frame =
          new SpecifiedWindowFrame(
              RowFrame$.MODULE$, CurrentRow$.MODULE$, UnboundedFollowing$.MODULE$);
    } else {
      // Spark's own operator would take quadratic time over that frame.
      Lead next = new Lead(column, Trees.literal(1), Columns.nullOf(column), true);
      function = next;
      frame = next.frame();
    }
    WindowSpecDefinition window =
        new WindowSpecDefinition(seq(rows.keys()), seq(rows.order()), frame);
    Alias call = Trees.alias(new WindowExpression(function, window), column.name());
    calls.add(call);
    return call.toAttribute();
  }
}
