package io.gpuscan.spark.internal.interop;

import io.gpuscan.sql.internal.interop.CaseClass;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.IndexedSeq;

/** The base of logical operators. See {@link CaseClass} for what they owe. */
public abstract class JavaLogicalPlan extends LogicalPlan implements CaseClass {
  /** Spark calls this with Scala 2.13. */
  public abstract LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children);

  /** Spark calls this with Scala 2.12. */
  public final LogicalPlan withNewChildrenInternal(
      scala.collection.IndexedSeq<LogicalPlan> children) {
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
