package io.gpuscan.sql.internal.window;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.JavaDeclarativeAggregate;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import scala.collection.immutable.Seq;

/**
 * A call that is an aggregate only so that Spark's analyser accepts it in a window. It cannot be
 * evaluated, so Spark's operator is given {@link #rowByRow} instead.
 */
public abstract class Placeholder extends JavaDeclarativeAggregate {
  /** The same value as a window expression of this call, from Spark's own functions. */
  abstract Expression inSparksTerms(WindowExpression call);

  /** Rewrites every such call in one of a window's expressions. */
  public static NamedExpression rowByRow(NamedExpression column) {
    return (NamedExpression)
        Trees.replace(
            (Expression) column,
            node ->
                node instanceof WindowExpression window
                        && window.windowFunction() instanceof AggregateExpression aggregate
                        && aggregate.aggregateFunction() instanceof Placeholder call
                    ? Optional.of(call.inSparksTerms(window))
                    : Optional.empty());
  }

  @Override
  public final Seq<AttributeReference> aggBufferAttributes() {
    return seq(List.of());
  }

  @Override
  public final Seq<Expression> initialValues() {
    return seq(List.of());
  }

  @Override
  public final Seq<Expression> updateExpressions() {
    return seq(List.of());
  }

  @Override
  public final Seq<Expression> mergeExpressions() {
    return seq(List.of());
  }

  @Override
  public final Expression evaluateExpression() {
    throw new IllegalStateException(
        prettyName() + " reached Spark's window operator without being rewritten.");
  }
}
