package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.asof.Direction;
import io.gpuscan.sql.internal.asof.NoFarther;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Gives each left row the values of the candidate that matches, if any does.
 *
 * @param leftTime over the rows that hold the candidates
 * @param lefts the same for the left columns
 * @param candidates the one of the join's direction, or the backward and then the forward one
 */
record Choice(
    ClosestJoin join,
    Expression leftTime,
    Map<ExprId, Expression> lefts,
    List<? extends Candidate> candidates) {
  /** The columns of one side that it needs, to give the join's columns that are read. */
  static List<Attribute> inputs(ClosestJoin join, LogicalPlan side, AttributeSet read) {
    AttributeSet needed = read.$plus$plus(join.bound().references());
    boolean nearest = join.search().direction() == Direction.NEAREST;
    return among(side, nearest ? needed.$plus$plus(join.rightTime().references()) : needed);
  }

  private static List<Attribute> among(LogicalPlan plan, AttributeSet wanted) {
    return list(plan.output()).stream().filter(wanted::contains).distinct().toList();
  }

  /** The columns of the join that are read, from left rows that hold their candidates. */
  LogicalPlan project(AttributeSet read, LogicalPlan filled) {
    List<Attribute> columns = among(join, read);
    Candidate first = candidates.get(0);
    if (candidates.size() == 1 && join.bound().equals(Trees.literal(true))) {
      return project(columns, first::evaluate, first.exists(), filled);
    }
    // The choice is a column of its own, so that it is made once however many values there are.
    Alias chosen = Trees.alias(index(), "_chosen");
    List<NamedExpression> extended = new ArrayList<>(list(filled.output()));
    extended.add(chosen);
    UnaryOperator<Expression> value =
        column -> {
          Expression result = Columns.nullOf(column);
          for (int i = 0; i < candidates.size(); i++) {
            result =
                new If(
                    new EqualTo(chosen.toAttribute(), Trees.literal(i)),
                    candidates.get(i).evaluate(column),
                    result);
          }
          return result;
        };
    return project(
        columns, value, new IsNotNull(chosen.toAttribute()), new Project(seq(extended), filled));
  }

  private LogicalPlan project(
      List<Attribute> columns,
      UnaryOperator<Expression> rightValue,
      Expression matched,
      LogicalPlan input) {
    List<NamedExpression> output =
        columns.stream()
            .map(
                column ->
                    Columns.as(
                        column,
                        lefts.containsKey(column.exprId())
                            ? lefts.get(column.exprId())
                            : rightValue.apply(column)))
            .toList();
    return new Project(seq(output), join.search().inner() ? new Filter(matched, input) : input);
  }

  /** The position of the matching candidate, or NULL. */
  private Expression index() {
    Candidate first = candidates.get(0);
    Expression ifFirst = Columns.when(matches(first), Trees.literal(0));
    if (candidates.size() == 1) {
      return ifFirst;
    }
    Candidate second = candidates.get(1);
    Expression firstIsNearer =
        NoFarther.of(
            first.evaluate(join.rightTime()),
            leftTime,
            leftTime,
            second.evaluate(join.rightTime()));
    Expression ifSecond =
        new If(new And(matches(first), firstIsNearer), Trees.literal(0), Trees.literal(1));
    return Columns.when(new IsNotNull(leftTime), new If(matches(second), ifSecond, ifFirst));
  }

  /** The bound may raise an error, so it is evaluated only where there is a candidate. */
  private Expression matches(Candidate candidate) {
    return new If(
        candidate.exists(),
        candidate.evaluate(Columns.substitute(join.bound(), lefts)),
        Trees.literal(false));
  }
}
