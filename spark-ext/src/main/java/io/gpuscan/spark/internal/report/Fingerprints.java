package io.gpuscan.spark.internal.report;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import scala.runtime.AbstractPartialFunction;

/** Recognises an analysed plan when it comes again, even if it has been analysed afresh. */
final class Fingerprints {
  /** An action adds a few operators above a DataFrame, and the user may add a few more. */
  private static final int DEPTH = 12;

  private Fingerprints() {}

  static int of(LogicalPlan plan) {
    return renumbered(plan).semanticHash();
  }

  /** Those of an action's plan, and of the plans that it is built on that have all its windows. */
  static Set<Integer> ofSources(LogicalPlan action) {
    return Stream.iterate(renumbered(action), Objects::nonNull, Fingerprints::source)
        .limit(DEPTH)
        .map(LogicalPlan::semanticHash)
        .collect(Collectors.toSet());
  }

  private static LogicalPlan source(LogicalPlan plan) {
    return plan.children().size() == 1 && !(plan instanceof Window) ? plan.children().head() : null;
  }

  /** Each analysis gives the common table expressions new ids, which Spark's hash includes. */
  private static LogicalPlan renumbered(LogicalPlan plan) {
    Map<Long, Long> numbers = new HashMap<>();
    return plan.transformUpWithSubqueries(
        new AbstractPartialFunction<LogicalPlan, LogicalPlan>() {
          @Override
          public boolean isDefinedAt(LogicalPlan node) {
            return node instanceof CTERelationDef || node instanceof CTERelationRef;
          }

          @Override
          @SuppressWarnings("unchecked")
          public <A extends LogicalPlan, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
            return isDefinedAt(node)
                ? (B) Trees.<LogicalPlan>copy(node, this::number)
                : otherwise.apply(node);
          }

          private Object number(Object argument) {
            return argument instanceof Long id
                ? numbers.computeIfAbsent(id, unused -> (long) numbers.size())
                : argument;
          }
        });
  }
}
