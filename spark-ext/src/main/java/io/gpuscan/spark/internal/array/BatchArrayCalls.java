package io.gpuscan.spark.internal.array;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.plan.NotAcceleratedExec;
import io.gpuscan.sql.internal.array.ArrayCall;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Puts an {@link ArrayBatchExec} under each operator that calls an array function for every row. It
 * changes neither partitions nor order, and applying it twice changes nothing.
 */
final class BatchArrayCalls extends Rule<SparkPlan> {
  private static final Set<String> UNBATCHED_SOURCES =
      Set.of("ContinuousScanExec", "RealTimeStreamScanExec");
  private static final String REPEATED_SOURCE =
      "a join repeats a lookup table in each row of its operator. Use a scalar subquery";

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (!Trees.anyExpression(plan, ArrayCall.class::isInstance)
        || !Settings.of(SQLConf.get()).flag(Setting.ENABLED)) {
      return plan;
    }
    return rewrite(plan, readAheadObstacle(plan));
  }

  /** A batch reads rows before Spark asks for them. */
  private static Optional<String> readAheadObstacle(SparkPlan plan) {
    if (Trees.anyExpression(plan, Trees::asksForFile)) {
      return Optional.of("the query asks which file each row is from");
    }
    return Trees.all(plan)
            .anyMatch(node -> UNBATCHED_SOURCES.contains(node.getClass().getSimpleName()))
        ? Optional.of("a continuous stream cannot wait for a batch")
        : Optional.empty();
  }

  private static SparkPlan rewrite(SparkPlan plan, Optional<String> obstacle) {
    if (plan instanceof NotAcceleratedExec) {
      return Trees.mapChildren(
          plan, marked -> Trees.mapChildren(marked, child -> rewrite(child, obstacle)));
    }
    SparkPlan node = Trees.mapChildren(plan, child -> rewrite(child, obstacle));
    if (list(node.expressions()).stream().noneMatch(CallSites::hasCall)) {
      return node;
    }
    if (node instanceof ProjectExec
        || node instanceof FilterExec
        || node instanceof GenerateExec
        || node instanceof ExpandExec
        || node instanceof BaseAggregateExec) {
      Optional<String> own =
          obstacle.or(
              () ->
                  Sources.anyRepeatedByJoin(node)
                      ? Optional.of(REPEATED_SOURCE)
                      : Optional.empty());
      SparkPlan inlined = Sources.inlineConstants(node);
      return inlined instanceof FilterExec filter
          ? filter(filter, own)
          : inlined instanceof BaseAggregateExec ? aggregate(inlined, own) : batchAll(inlined, own);
    }
    CallSites sites = new CallSites(obstacle);
    unbatchedPlace(node)
        .ifPresent(
            place ->
                list(node.expressions())
                    .forEach(expression -> sites.addRowByRow(expression, "it is in " + place)));
    return explained(node, sites);
  }

  /** Other operators only mention a call, as a scan does its filters, or must stay unwrapped. */
  private static Optional<String> unbatchedPlace(SparkPlan node) {
    if (node instanceof BaseJoinExec) {
      return Optional.of("a join's condition");
    }
    if (node instanceof SortExec || node instanceof TakeOrderedAndProjectExec) {
      return Optional.of(node instanceof SortExec ? "a sort key" : "an ORDER BY with a LIMIT");
    }
    return node instanceof EvalPythonExec
        ? Optional.of("an argument of a Python function")
        : Optional.empty();
  }

  private static SparkPlan batchAll(SparkPlan node, Optional<String> obstacle) {
    CallSites sites = new CallSites(obstacle);
    list(node.expressions()).forEach(sites::add);
    return explained(batch(node, sites, sites::rewrite), sites);
  }

  /**
   * The terms before a call are applied first, in a filter of their own. Mere tests for NULL are
   * its guard instead, so that a batch can still read column vectors.
   */
  private static SparkPlan filter(FilterExec filter, Optional<String> obstacle) {
    List<Expression> terms = Conjuncts.inSparksOrder(filter.condition());
    CallSites all = new CallSites(obstacle);
    List<Integer> calling = new ArrayList<>();
    for (int i = 0; i < terms.size(); i++) {
      int known = all.results().size();
      all.add(terms.get(i));
      if (all.results().size() > known) {
        calling.add(i);
      }
    }
    if (calling.isEmpty()) {
      return explained(filter, all);
    }
    List<Expression> before = terms.subList(0, calling.get(0));
    boolean guards = before.stream().allMatch(Conjuncts::testsColumnForNull);
    if (!guards || calling.size() > 1) {
      int cut = calling.get(guards ? 1 : 0);
      SparkPlan lower = filter(Conjuncts.filter(terms.subList(0, cut), filter.child()), obstacle);
      return linked(
          filter(Conjuncts.filter(terms.subList(cut, terms.size()), lower), obstacle), filter);
    }
    CallSites sites = new CallSites(obstacle);
    Guard guard = before.stream().reduce(And::new).map(Guard::new).orElse(Guard.ALWAYS);
    terms.forEach(term -> sites.add(term, guard));
    SparkPlan batched = batch(Conjuncts.filter(terms, filter.child()), sites, sites::rewrite);
    return linked(new ProjectExec(seq(list(filter.output())), explained(batched, sites)), filter);
  }

  private static SparkPlan aggregate(SparkPlan node, Optional<String> obstacle) {
    BaseAggregateExec aggregate = (BaseAggregateExec) node;
    CallSites sites = new CallSites(obstacle);
    for (AggregateExpression function : list(aggregate.aggregateExpressions())) {
      if (readsInput(function) && function.filter().isEmpty()) {
        sites.add(function);
      } else if (readsInput(function)) {
        sites.addRowByRow(function, "its aggregate has a FILTER");
      }
    }
    // The argument of a DISTINCT is a key. One that the rows are sorted by must stay as it is.
    List<NamedExpression> keys =
        node instanceof SortAggregateExec ? List.of() : list(aggregate.groupingExpressions());
    keys.forEach(key -> sites.add((Expression) key));
    SparkPlan batched =
        batch(
            node,
            sites,
            expression ->
                readsInput(expression) || keys.contains(expression)
                    ? sites.rewrite(expression)
                    : expression);
    List<NamedExpression> results = list(aggregate.resultExpressions());
    if (results.stream().noneMatch(result -> CallSites.hasCall((Expression) result))) {
      return explained(batched, sites);
    }
    // Calls on the aggregates' values move to a projection above.
    Seq<NamedExpression> computed = seq(((BaseAggregateExec) batched).resultExpressions());
    Seq<NamedExpression> values =
        seq(
            results.stream()
                .flatMap(result -> list(((Expression) result).references().toSeq()).stream())
                .distinct()
                .toList());
    SparkPlan bare = Trees.copy(batched, element -> element == computed ? values : element);
    return linked(batchAll(new ProjectExec(computed, explained(bare, sites)), obstacle), node);
  }

  private static boolean readsInput(Expression expression) {
    return expression instanceof AggregateExpression function
        && (function.mode() == Partial$.MODULE$ || function.mode() == Complete$.MODULE$);
  }

  private static SparkPlan batch(
      SparkPlan node, CallSites sites, UnaryOperator<Expression> rewrite) {
    if (sites.results().isEmpty()) {
      return node;
    }
    SparkPlan source = operator(sites, node.children().head());
    // Spark's other operators may take it that a row is an UnsafeRow.
    SparkPlan input =
        node instanceof ProjectExec || node instanceof FilterExec
            ? source
            : new ProjectExec(seq(list(source.output())), source);
    return Trees.mapChildren(node.mapExpressions(rewrite::apply), child -> input);
  }

  /** Calls inside the arguments' own expressions, such as a cast, get an operator further down. */
  private static SparkPlan operator(CallSites sites, SparkPlan child) {
    CallSites inner = new CallSites(Optional.empty());
    for (Alias result : sites.results()) {
      Program.inputs(Guard.call(result.child()))
          .forEach(input -> inner.add(input, Guard.of(result.child())));
    }
    UnaryOperator<Expression> withInner =
        guarded -> Guard.of(guarded).around(Program.mapInputs(Guard.call(guarded), inner::rewrite));
    List<NamedExpression> results =
        sites.results().stream()
            .map(result -> (NamedExpression) Trees.<Expression>mapChildren(result, withInner))
            .toList();
    sites.adoptReasons(inner);
    return new ArrayBatchExec(
        seq(results), inner.results().isEmpty() ? child : operator(inner, child));
  }

  private static SparkPlan explained(SparkPlan node, CallSites sites) {
    return sites.reasons().isEmpty()
        ? node
        : new NotAcceleratedExec(String.join("; ", sites.reasons()), node);
  }

  /** Adaptive execution finds an operator's logical plan in the tags of the topmost node. */
  private static SparkPlan linked(SparkPlan replacement, SparkPlan original) {
    replacement.copyTagsFrom(original);
    return replacement;
  }
}
