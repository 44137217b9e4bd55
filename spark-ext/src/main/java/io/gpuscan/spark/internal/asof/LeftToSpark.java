package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.JavaLogicalPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** Carries the reason why an as-of join stays with Spark to the physical plan, for EXPLAIN. */
public final class LeftToSpark extends JavaLogicalPlan {
  private final String reason;
  private final LogicalPlan child;

  public LeftToSpark(String reason, LogicalPlan child) {
    this.reason = reason;
    this.child = child;
  }

  public String reason() {
    return reason;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(child.output());
  }

  @Override
  public Seq<LogicalPlan> children() {
    return seq(List.of(child));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> next) {
    return new LeftToSpark(reason, next.head());
  }

  @Override
  public List<Object> elements() {
    return List.of(reason, child);
  }
}
