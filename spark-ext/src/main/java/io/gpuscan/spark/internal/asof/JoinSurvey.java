package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.AsOfJoin;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/** Tells what {@link FindJoins} makes of an analysed query, or would make of it. */
public final class JoinSurvey {
  /**
   * One of Spark's own as-of joins.
   *
   * @param form how it was written
   * @param obstacle why it cannot run as ours under any setting
   */
  public record Builtin(String form, Optional<String> obstacle) {}

  private JoinSurvey() {}

  /** Whether the query may have an as-of join, in any form. */
  public static boolean mayHaveOne(LogicalPlan query) {
    return nodes(query)
        .anyMatch(
            node ->
                node instanceof AsOfJoin
                    || node instanceof LateralJoin
                    || (node instanceof Join && OwnForm.isIn(node)));
  }

  public static List<Builtin> builtins(LogicalPlan query) {
    return nodes(query).flatMap(node -> read(node).stream()).toList();
  }

  /** If a window is the shuffled plan of an as-of join, the names of its left keys and time. */
  public static Optional<String> joinedOn(Window window) {
    return MergedRows.describe(window);
  }

  private static Stream<LogicalPlan> nodes(LogicalPlan query) {
    return Stream.concat(Stream.of(query), list(query.subqueriesAll()).stream())
        .flatMap(Trees::all);
  }

  private static Optional<Builtin> read(LogicalPlan node) {
    String form = node instanceof AsOfJoin ? "merge_asof or ASOF JOIN" : "a lateral subquery";
    try {
      if (FindJoins.readBuiltin(node).isEmpty()) {
        return Optional.empty();
      }
      if (Conditions.isCorrelated(node)) {
        throw new Declined(
            "the join reads a column of an enclosing query. Move the join out of the subquery");
      }
      return Optional.of(new Builtin(form, Optional.empty()));
    } catch (Declined declined) {
      return Optional.of(new Builtin(form, Optional.of(declined.getMessage())));
    }
  }
}
