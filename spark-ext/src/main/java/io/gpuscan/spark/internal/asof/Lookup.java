package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.function.Look;
import io.gpuscan.spark.internal.interop.JavaLogicalPlan;
import io.gpuscan.sql.internal.interop.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** The logical form of a {@link BroadcastAsOfExec}. */
public final class Lookup extends JavaLogicalPlan {
  /**
   * What is found for each left row: for each look in turn, some columns of the closest right row.
   *
   * @param columns their indices in the right side
   */
  public record Picks(List<Look> looks, List<Integer> columns) implements Serializable {}

  private final LogicalPlan left;
  private final LogicalPlan right;
  private final Seq<Expression> leftOrder;
  private final Seq<Attribute> sent;
  private final Picks picks;
  private final Seq<Attribute> found;

  /**
   * The sent columns are all those of the right side. Spark would prune them if it did not see
   * them.
   */
  public Lookup(
      LogicalPlan left,
      LogicalPlan right,
      Seq<Expression> leftOrder,
      Seq<Attribute> sent,
      Picks picks,
      Seq<Attribute> found) {
    this.left = left;
    this.right = right;
    this.leftOrder = leftOrder;
    this.sent = sent;
    this.picks = picks;
    this.found = found;
  }

  SparkPlan physical(Function<LogicalPlan, SparkPlan> planner) {
    return new BroadcastAsOfExec(
        leftOrder, picks, found, planner.apply(left), planner.apply(right));
  }

  @Override
  public Seq<Attribute> output() {
    return seq(Stream.concat(list(left.output()).stream(), list(found).stream()).toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(list(found)));
  }

  /** It has the left rows, made wider. Spark's default would be the product of both sides. */
  @Override
  public Statistics stats() {
    List<NamedExpression> columns = new ArrayList<>(list(left.output()));
    list(found).forEach(value -> columns.add(Columns.as(value, Columns.nullOf(value))));
    return new Project(seq(columns), left).stats();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return seq(List.of(left, right));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> next) {
    return new Lookup(next.apply(0), next.apply(1), leftOrder, sent, picks, found);
  }

  @Override
  public List<Object> elements() {
    return List.of(left, right, leftOrder, sent, picks, found);
  }
}
