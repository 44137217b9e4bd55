package io.gpuscan.sql.internal.interop;

import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.collection.immutable.IndexedSeq;

/** The base of expressions that extend none of Spark's. {@link CaseClass} says what they need. */
public abstract class JavaExpression extends Expression implements CaseClass {
  /** Spark calls this with Scala 2.13. */
  public abstract Expression withNewChildrenInternal(IndexedSeq<Expression> children);

  /** Spark calls this with Scala 2.12. */
  public final Expression withNewChildrenInternal(
      scala.collection.IndexedSeq<Expression> children) {
    return withNewChildrenInternal(children.toIndexedSeq());
  }

  @Override
  public final boolean equals(Object other) {
    return CaseClass.equal(this, other);
  }

  @Override
  public final int hashCode() {
    return elements().hashCode();
  }
}
