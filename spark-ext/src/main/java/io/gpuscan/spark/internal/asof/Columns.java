package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import scala.Option;

/** Small expressions for the plans of this package. */
final class Columns {
  private Columns() {}

  /** A value under the name and the identity of a column, which later operators refer to. */
  static NamedExpression as(Attribute column, Expression value) {
    if (value instanceof Attribute same && same.exprId().equals(column.exprId())) {
      return same;
    }
    return new Alias(
        value,
        column.name(),
        column.exprId(),
        seq(column.qualifier()),
        Option.apply(column.metadata()),
        seq(List.of()));
  }

  static Expression nullOf(Expression like) {
    return new Literal(null, like.dataType());
  }

  /** The value if the condition is true, and otherwise NULL. */
  static Expression when(Expression condition, Expression value) {
    return new If(condition, value, nullOf(value));
  }

  static Expression substitute(Expression expression, Map<ExprId, Expression> values) {
    return Trees.replace(
        expression,
        node ->
            node instanceof Attribute column
                ? Optional.ofNullable(values.get(column.exprId()))
                : Optional.empty());
  }

  /** The index of a value in a list, to which it is added if it is not there yet. */
  static int findOrAdd(List<Expression> columns, Expression value) {
    if (!columns.contains(value)) {
      columns.add(value);
    }
    return columns.indexOf(value);
  }

  static SortOrder order(Expression key, boolean ascending, boolean nullsFirst) {
    return new SortOrder(
        key,
        ascending ? Ascending$.MODULE$ : Descending$.MODULE$,
        nullsFirst ? NullsFirst$.MODULE$ : NullsLast$.MODULE$,
        seq(List.of()));
  }
}
