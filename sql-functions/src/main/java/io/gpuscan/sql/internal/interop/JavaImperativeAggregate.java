package io.gpuscan.sql.internal.interop;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import scala.collection.immutable.IndexedSeq;

/** The base of imperative aggregates. {@link CaseClass} says what a subclass must provide. */
public abstract class JavaImperativeAggregate extends ImperativeAggregate implements CaseClass {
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
