package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.function.Look;
import io.gpuscan.spark.internal.interop.JavaLogicalPlan;
import io.gpuscan.sql.internal.asof.Direction;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/**
 * An as-of join while Spark optimises the query, whichever way it was written. Spark prunes its
 * columns as for any operator, and moves nothing else through it.
 */
public final class ClosestJoin extends JavaLogicalPlan {
  /**
   * What is looked for.
   *
   * @param exact whether equal times match
   * @param inner whether left rows with no match are dropped
   */
  public record Search(Direction direction, boolean exact, boolean inner) implements Serializable {
    /** The nearest join has two, and finds an equal time by looking backward. */
    List<Look> looks() {
      Look backward = exact ? Look.AT_OR_BEFORE : Look.BEFORE;
      return switch (direction) {
        case BACKWARD -> List.of(backward);
        case FORWARD -> List.of(exact ? Look.AT_OR_AFTER : Look.AFTER);
        case NEAREST -> List.of(backward, Look.AFTER);
      };
    }
  }

  /** The plan that a hint on the right side asks for. */
  public enum Hint {
    NONE,
    BROADCAST,
    SHUFFLE
  }

  private final LogicalPlan left;
  private final LogicalPlan right;
  private final Seq<Expression> leftOrder;
  private final Seq<Expression> rightOrder;
  private final Seq<SortOrder> ties;
  private final Expression bound;
  private final Search search;
  private final Hint hint;

  /**
   * NULL keys are equal here, and no right time may be NULL. {@link JoinTerms} filters the right
   * side to suit.
   *
   * @param leftOrder the keys, and last the time
   * @param ties orders right rows with equal times. Backward takes the last, and forward the first.
   * @param bound what the closest row in a direction must satisfy, or else there is no match there
   */
  public ClosestJoin(
      LogicalPlan left,
      LogicalPlan right,
      Seq<Expression> leftOrder,
      Seq<Expression> rightOrder,
      Seq<SortOrder> ties,
      Expression bound,
      Search search,
      Hint hint) {
    this.left = left;
    this.right = right;
    this.leftOrder = leftOrder;
    this.rightOrder = rightOrder;
    this.ties = ties;
    this.bound = bound;
    this.search = search;
    this.hint = hint;
  }

  LogicalPlan left() {
    return left;
  }

  LogicalPlan right() {
    return right;
  }

  List<Expression> leftOrder() {
    return list(leftOrder);
  }

  List<Expression> rightOrder() {
    return list(rightOrder);
  }

  Expression leftTime() {
    return leftOrder.last();
  }

  Expression rightTime() {
    return rightOrder.last();
  }

  List<SortOrder> ties() {
    return list(ties);
  }

  Expression bound() {
    return bound;
  }

  Hint hint() {
    return hint;
  }

  Search search() {
    return search;
  }

  @Override
  public Seq<Attribute> output() {
    List<Attribute> output = new ArrayList<>(list(left.output()));
    list(right.output())
        .forEach(column -> output.add(search.inner ? column : column.withNullability(true)));
    return seq(output);
  }

  @Override
  public Seq<LogicalPlan> children() {
    return seq(List.of(left, right));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> next) {
    return new ClosestJoin(
        next.apply(0), next.apply(1), leftOrder, rightOrder, ties, bound, search, hint);
  }

  @Override
  public List<Object> elements() {
    return List.of(left, right, leftOrder, rightOrder, ties, bound, search, hint);
  }
}
