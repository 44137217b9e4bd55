package io.gpuscan.spark.internal.array;

import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shim.NullIntolerant;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;

/** The terms of a filter's condition. Their order decides which rows can raise an error. */
final class Conjuncts {
  private Conjuncts() {}

  /**
   * As Spark's generated code evaluates them: a column's test for NULL just before the first term
   * that reads it, and the other tests for NULL last.
   */
  static List<Expression> inSparksOrder(Expression condition) {
    List<Expression> terms = Trees.conjuncts(condition).toList();
    List<Expression> checks =
        new ArrayList<>(terms.stream().filter(Conjuncts::isNullCheck).toList());
    List<Expression> ordered = new ArrayList<>();
    for (Expression term : terms) {
      if (!isNullCheck(term)) {
        List<Expression> due =
            checks.stream()
                .filter(
                    check ->
                        testsColumnForNull(check) && check.references().subsetOf(term.references()))
                .toList();
        checks.removeAll(due);
        ordered.addAll(due);
        ordered.add(term);
      }
    }
    ordered.addAll(checks);
    return ordered;
  }

  static boolean testsColumnForNull(Expression term) {
    return term instanceof IsNotNull check && check.child() instanceof Attribute;
  }

  static FilterExec filter(List<Expression> terms, SparkPlan child) {
    return new FilterExec(terms.stream().reduce(And::new).orElseThrow(), child);
  }

  private static boolean isNullCheck(Expression term) {
    return term instanceof IsNotNull check && Trees.all(check.child()).allMatch(NullIntolerant::is);
  }
}
