package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Takes conditions apart, and puts them together. */
final class Conditions {
  private Conditions() {}

  /** The terms that AND joins. A BETWEEN gives two. */
  static List<Expression> split(Expression condition) {
    return Trees.conjuncts(condition)
        .flatMap(
            term ->
                term.nodeName().equals("Between") && term.deterministic()
                    ? split(inlined(term.children().head())).stream()
                    : Stream.of(term))
        .toList();
  }

  /**
   * From Spark 4, BETWEEN stands for two comparisons that share their operand through a With. Spark
   * 3.5 has none of those classes, so they go by name.
   */
  private static Expression inlined(Expression shared) {
    if (!shared.nodeName().equals("With") || shared.children().size() != 2) {
      return shared;
    }
    Expression operand = shared.children().last().children().head();
    Expression comparisons = shared.children().head();
    // Another With in a bound has references of its own.
    return Trees.replace(
        comparisons,
        node ->
            node.nodeName().equals("With")
                ? Optional.of(node)
                : Optional.of(operand)
                    .filter(unused -> node.nodeName().equals("CommonExpressionRef")));
  }

  static Expression all(List<Expression> terms) {
    return terms.stream().reduce(And::new).orElse(Trees.literal(true));
  }

  static LogicalPlan filter(List<Expression> terms, LogicalPlan input) {
    return terms.isEmpty() ? input : new Filter(all(terms), input);
  }

  static boolean readsOnly(Expression expression, LogicalPlan input) {
    return expression.references().subsetOf(input.outputSet());
  }

  static boolean holds(Expression expression, Class<?> type) {
    return Trees.all(expression).anyMatch(type::isInstance);
  }

  /** Whether any expression of a plan reads a column of an enclosing query. */
  static boolean isCorrelated(LogicalPlan plan) {
    return Trees.all(plan)
        .flatMap(node -> list(node.expressions()).stream())
        .anyMatch(expression -> holds(expression, OuterReference.class));
  }
}
