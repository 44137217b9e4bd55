package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.topk.TopK;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SizeBasedWindowFunction;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import scala.collection.Seq;

/**
 * A bound on a ranking function, beyond which a window's rows are not wanted.
 *
 * @param call one of the window's calls
 * @param input the window's input, with no limit applied
 */
record RankLimit(WindowExpression call, int limit, LogicalPlan input) {
  /**
   * Finds the limit in the {@code WindowGroupLimit} that Spark puts under a window whose rank is
   * filtered.
   */
  static Optional<RankLimit> below(Window window, List<Expression> calls) {
    if (window.child() instanceof WindowGroupLimit group
        && same(group.partitionSpec(), window.partitionSpec())
        && same(group.orderSpec(), window.orderSpec())) {
      return find(calls, group.rankLikeFunction().getClass(), group.limit(), group.child());
    }
    return Optional.empty();
  }

  /**
   * Finds the limit in a LIMIT above a window. With no partition keys, Spark turns a filter on
   * {@code row_number} into a LIMIT, and leaves it above the window unless all the functions are
   * ranks.
   */
  static Optional<RankLimit> above(Window window, List<Expression> calls, int limit) {
    return window.partitionSpec().isEmpty() && functions(window).allMatch(RankLimit::looksOnlyBack)
        ? find(calls, RowNumber.class, limit, window.child())
        : Optional.empty();
  }

  /**
   * Whether it is safe for rows beyond the limit to reach the window's functions. It is only if
   * they are all ranks: a sum could overflow on a row that Spark would never have computed.
   */
  static boolean toleratesLosers(Window window) {
    return functions(window).map(WindowExpression::windowFunction).allMatch(RankLimit::isRank);
  }

  TopK topK() {
    return new TopK(limit, call.windowFunction() instanceof DenseRank);
  }

  private static Optional<RankLimit> find(
      List<Expression> calls, Class<?> rank, int limit, LogicalPlan input) {
    return calls.stream()
        .map(WindowExpression.class::cast)
        .filter(
            call ->
                limit > 0
                    && isRank(call.windowFunction())
                    && rank.isInstance(call.windowFunction()))
        .findFirst()
        .map(call -> new RankLimit(call, limit, input));
  }

  private static Stream<WindowExpression> functions(Window window) {
    return list(window.windowExpressions()).stream()
        .flatMap(named -> Trees.all((Expression) named))
        .filter(WindowExpression.class::isInstance)
        .map(WindowExpression.class::cast);
  }

  private static boolean isRank(Expression function) {
    return function instanceof RowNumber
        || function instanceof Rank
        || function instanceof DenseRank;
  }

  private static boolean looksOnlyBack(WindowExpression call) {
    return !(call.windowFunction() instanceof SizeBasedWindowFunction)
        && call.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
        && frame.frameType() instanceof RowFrame$
        && frame.lower() instanceof UnboundedPreceding$
        && frame.upper() instanceof CurrentRow$;
  }

  private static boolean same(Seq<? extends Expression> a, Seq<? extends Expression> b) {
    return canonical(a).equals(canonical(b));
  }

  private static List<Expression> canonical(Seq<? extends Expression> keys) {
    return list(keys).stream().map(key -> TableLayout.unnormalised(key).canonicalized()).toList();
  }
}
