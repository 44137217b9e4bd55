package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.function.Look;
import io.gpuscan.spark.internal.plan.WindowRules;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** An as-of join that leaves the left rows where they are, and sends the right ones to them. */
final class BroadcastPlan {
  /** A candidate whose values are columns, by the right column that each is from. */
  private record FoundRow(Map<ExprId, Expression> values, Attribute time) implements Candidate {
    @Override
    public Expression exists() {
      return new IsNotNull(time);
    }

    @Override
    public Expression evaluate(Expression expression) {
      return Columns.substitute(expression, values);
    }
  }

  private BroadcastPlan() {}

  /** Whether a {@link RightSide} can be sorted by the join's keys and ties. */
  static boolean suits(ClosestJoin join) {
    return join.ties().isEmpty()
        && join.rightOrder().stream().allMatch(key -> WindowRules.canSort(key.dataType()));
  }

  /** Gives the columns of the join that are read. */
  static LogicalPlan of(ClosestJoin join, AttributeSet read) {
    List<Expression> sent = new ArrayList<>(sortable(join.rightOrder()));
    List<Attribute> rights = Choice.inputs(join, join.right(), read);
    // The time is always picked, since it is NULL only where there is no candidate.
    int time = sent.size() - 1;
    List<Integer> sources = rights.stream().map(column -> Columns.findOrAdd(sent, column)).toList();
    List<Integer> picked = Stream.concat(Stream.of(time), sources.stream()).distinct().toList();

    List<Look> looks = join.search().looks();
    List<Attribute> found = new ArrayList<>();
    List<FoundRow> candidates = new ArrayList<>();
    for (int look = 0; look < looks.size(); look++) {
      List<Attribute> columns =
          picked.stream()
              .<Attribute>map(
                  column ->
                      Trees.attribute("_found", sent.get(column).dataType()).withNullability(true))
              .toList();
      Map<ExprId, Expression> values = new HashMap<>();
      for (int i = 0; i < rights.size(); i++) {
        values.put(rights.get(i).exprId(), columns.get(picked.indexOf(sources.get(i))));
      }
      found.addAll(columns);
      candidates.add(new FoundRow(values, columns.get(0)));
    }

    Project right =
        new Project(
            seq(
                sent.stream()
                    .<NamedExpression>map(column -> Trees.alias(column, "_sent"))
                    .toList()),
            join.right());
    LogicalPlan lookup =
        new Lookup(
            join.left(),
            right,
            seq(sortable(join.leftOrder())),
            seq(right.output()),
            new Lookup.Picks(looks, picked),
            seq(found));
    Map<ExprId, Expression> lefts = new HashMap<>();
    list(join.left().output()).forEach(column -> lefts.put(column.exprId(), column));
    return new Choice(join, join.leftTime(), lefts, candidates).project(read, lookup);
  }

  private static List<Expression> sortable(List<Expression> order) {
    return order.stream().flatMap(key -> WindowRules.sortableColumns(key).stream()).toList();
  }
}
