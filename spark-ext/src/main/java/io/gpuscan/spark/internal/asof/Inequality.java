package io.gpuscan.spark.internal.asof;

import io.gpuscan.sql.internal.asof.Direction;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;

/**
 * A comparison by order, turned to read {@code lesser < greater}.
 *
 * @param orEqual whether it is {@code <=}
 */
record Inequality(Expression lesser, Expression greater, boolean orEqual) {
  static Optional<Inequality> of(Expression term) {
    boolean orEqual = term instanceof LessThanOrEqual || term instanceof GreaterThanOrEqual;
    if (term instanceof LessThan || term instanceof LessThanOrEqual) {
      return Optional.of(new Inequality(term.children().head(), term.children().last(), orEqual));
    } else if (term instanceof GreaterThan || term instanceof GreaterThanOrEqual) {
      return Optional.of(new Inequality(term.children().last(), term.children().head(), orEqual));
    }
    return Optional.empty();
  }

  /** The operand that a search in this direction finds: the lesser one if it goes backward. */
  Expression sought(Direction direction) {
    return direction == Direction.BACKWARD ? lesser : greater;
  }

  /** The operand from which it starts. */
  Expression origin(Direction direction) {
    return direction == Direction.BACKWARD ? greater : lesser;
  }
}
