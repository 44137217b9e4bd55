package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.window.HolisticCall;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Has a window count the distinct values for {@code size(collect_set(x) OVER w)}. Spark's column
 * pruning then drops the set, unless something else reads it.
 */
public final class CountSets extends Rule<LogicalPlan> {
  /** A plan that has been given one more column, {@code size}, which counts a set's elements. */
  private record Counted(LogicalPlan plan, Attribute size) {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    boolean applies =
        Settings.of(SQLConf.get()).flag(Setting.ENABLED)
            && plan.containsPattern(TreePattern.WINDOW());
    if (!applies) {
      return plan;
    }
    LogicalPlan rewritten = Trees.mapChildren(plan, this::apply);
    if (!(plan instanceof Project || plan instanceof Filter || plan instanceof Aggregate)) {
      return rewritten;
    }
    List<Attribute> measured =
        list(plan.expressions()).stream()
            .flatMap(Trees::all)
            .flatMap(node -> measuredBy(node).stream())
            .distinct()
            .toList();
    for (Attribute set : measured) {
      Optional<Counted> counted = count(rewritten.children().head(), set);
      if (counted.isPresent()) {
        rewritten = reading(counted.get(), set, rewritten);
      }
    }
    return rewritten.output().size() == plan.output().size()
        ? rewritten
        : new Project(Scala.<NamedExpression>seq(list(plan.output())), rewritten);
  }

  private static Optional<Attribute> measuredBy(Expression node) {
    return node instanceof Size size && size.child() instanceof Attribute column
        ? Optional.of(column)
        : Optional.empty();
  }

  private static LogicalPlan reading(Counted counted, Attribute set, LogicalPlan plan) {
    return Trees.mapChildren(plan, child -> counted.plan)
        .mapExpressions(
            whole ->
                Trees.replace(
                    whole,
                    node -> measuredBy(node).filter(set::equals).map(unused -> counted.size)));
  }

  /**
   * Adds the size of a set to the window that computes the set, and passes it up to the top of the
   * plan. Empty unless the column is a window's set that reaches the top unchanged.
   */
  private static Optional<Counted> count(LogicalPlan plan, Attribute set) {
    Optional<Expression> definition =
        list(plan.expressions()).stream()
            .filter(column -> column instanceof Alias alias && alias.exprId().equals(set.exprId()))
            .map(alias -> alias.children().head())
            .findFirst();
    if (plan instanceof Window window && definition.isPresent()) {
      return sizeOf(definition.get())
          .filter(size -> WindowSplit.isWanted(window, SQLConf.get()))
          .map(size -> new Counted(adding(size, window), size.toAttribute()));
    } else if (plan instanceof Window || plan instanceof Filter) {
      return count(plan.children().head(), set)
          .map(below -> new Counted(Trees.mapChildren(plan, child -> below.plan), below.size));
    } else if (plan instanceof Project project
        && definition.orElse(set) instanceof Attribute source) {
      return count(project.child(), source)
          .map(
              below ->
                  new Counted(
                      new Project(and(project.projectList(), below.size), below.plan), below.size));
    }
    return Optional.empty();
  }

  private static Optional<Alias> sizeOf(Expression definition) {
    if (!(definition instanceof WindowExpression call
        && call.windowFunction() instanceof AggregateExpression aggregate
        && aggregate.aggregateFunction() instanceof CollectSet set
        && aggregate.filter().isEmpty()
        && CollectionTranslator.skipsNulls(set))) {
      return Optional.empty();
    }
    Expression size =
        new HolisticCall(HolisticCall.Kind.SET_SIZE, set.child()).toAggregateExpression();
    return Optional.of(Trees.alias(new WindowExpression(size, call.windowSpec()), "_size"));
  }

  private static LogicalPlan adding(Alias column, Window window) {
    return Trees.<LogicalPlan>copy(
        window,
        old -> old == window.windowExpressions() ? and(window.windowExpressions(), column) : old);
  }

  private static Seq<NamedExpression> and(
      scala.collection.Seq<NamedExpression> columns, NamedExpression last) {
    return seq(Stream.concat(list(columns).stream(), Stream.of(last)).toList());
  }
}
