package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** An as-of join that leaves the left rows where they are, and sends the right ones to them. */
final class BroadcastPlan {
  /** A candidate that is a struct of the right columns. */
  private record FoundRow(Attribute row, List<Attribute> columns) implements Candidate {
    @Override
    public Expression exists() {
      return new IsNotNull(row);
    }

    @Override
    public Expression evaluate(Expression expression) {
      return Trees.replace(
          expression,
          node ->
              IntStream.range(0, node instanceof Attribute ? columns.size() : 0)
                  .filter(field -> columns.get(field).exprId().equals(((Attribute) node).exprId()))
                  .<Expression>mapToObj(field -> new GetStructField(row, field, Scala.none()))
                  .findFirst());
    }
  }

  private BroadcastPlan() {}

  /** Whether a {@link RightRows} can hold the join's keys, times and ties. */
  static boolean suits(ClosestJoin join) {
    List<Expression> order = join.rightOrder();
    return join.ties().isEmpty()
        && RightRows.takesTime(join.rightTime().dataType())
        && order.subList(0, order.size() - 1).stream()
            .allMatch(key -> RightRows.takesKey(key.dataType()));
  }

  /** Gives the columns of the join that are read. */
  static LogicalPlan of(ClosestJoin join, AttributeSet read) {
    List<Attribute> rights = Choice.inputs(join, join.right(), read);
    List<Expression> fields = new ArrayList<>();
    rights.forEach(
        column -> fields.addAll(List.of(Trees.literal("_" + fields.size() / 2), column)));
    Alias values = Trees.alias(new CreateNamedStruct(seq(fields)), "_values");
    List<NamedExpression> sent = new ArrayList<>();
    join.rightOrder().forEach(key -> sent.add(Trees.alias(key, "_by")));
    sent.add(values);

    List<Look> looks = Look.of(join.search());
    List<Attribute> found =
        looks.stream()
            .<Attribute>map(
                look -> Trees.attribute("_found", values.dataType()).withNullability(true))
            .toList();
    Project right = new Project(seq(sent), join.right());
    LogicalPlan lookup =
        new Lookup(
            join.left(), right, seq(join.leftOrder()), seq(right.output()), seq(looks), seq(found));
    Map<ExprId, Expression> lefts = new HashMap<>();
    list(join.left().output()).forEach(column -> lefts.put(column.exprId(), column));
    List<FoundRow> candidates = found.stream().map(row -> new FoundRow(row, rights)).toList();
    return new Choice(join, join.leftTime(), lefts, candidates).project(read, lookup);
  }
}
