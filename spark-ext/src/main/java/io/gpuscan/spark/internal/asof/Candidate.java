package io.gpuscan.spark.internal.asof;

import org.apache.spark.sql.catalyst.expressions.Expression;

/** The closest right row in one direction, as seen from a left row. */
interface Candidate {
  Expression exists();

  /** An expression with this row's values for the right columns. They are NULL if there is none. */
  Expression evaluate(Expression expression);
}
