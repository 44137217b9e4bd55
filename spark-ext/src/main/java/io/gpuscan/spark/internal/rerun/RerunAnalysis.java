package io.gpuscan.spark.internal.rerun;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapElements;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.catalyst.plans.logical.TypedFilter;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;

/**
 * Finds the {@link Rerun} of a logical plan, from its leaves up. It reads the logical plan because
 * that is the same whichever plugin runs it.
 */
final class RerunAnalysis {
  /** Operators that pass rows on in their order, with no shuffle. */
  private static final List<Class<?>> NARROW =
      List.of(
          Project.class,
          Filter.class,
          Generate.class,
          Expand.class,
          Union.class,
          Sample.class,
          CollectMetrics.class,
          SubqueryAlias.class,
          View.class,
          ResolvedHint.class,
          DeserializeToObject.class,
          SerializeFromObject.class,
          MapElements.class,
          MapPartitions.class,
          TypedFilter.class);

  /** Python's operators of that kind. They go by name, as their classes differ between versions. */
  private static final Pattern NARROW_PYTHON =
      Pattern.compile(".*(EvalPython|MapIn|AttachDistributedSequence).*");

  /** Operators that hand each group to the user's code, in whatever order its rows arrived. */
  private static final Pattern GROUPED_CODE = Pattern.compile(".*(MapGroups|CoGroup).*");

  private final LogicalPlan query;
  private final Predicate<LogicalPlan> keepsOrder;
  private final Map<Long, Rerun> commonTables = new HashMap<>();

  /**
   * @param keepsOrder accepts further operators that are known to keep the order of their input
   */
  RerunAnalysis(LogicalPlan query, Predicate<LogicalPlan> keepsOrder) {
    this.query = query;
    this.keepsOrder = keepsOrder;
  }

  Rerun of(LogicalPlan plan) {
    if (plan instanceof LogicalQueryStage stage) {
      return of(stage.logicalPlan());
    } else if (plan instanceof WithCTE with) {
      return of(with.plan());
    } else if (plan instanceof CTERelationRef table) {
      return ofCommonTable(table);
    } else if (plan instanceof InMemoryRelation cached) {
      return ofCache(cached);
    }
    List<Rerun> inputs = list(plan.children()).stream().map(this::of).toList();
    if (!inputs.stream().allMatch(Rerun::keepsRows)) {
      return Rerun.UNKNOWN;
    }
    Map<ExprId, Drift> columns = new HashMap<>();
    inputs.forEach(
        input -> input.drifting().forEach((id, drift) -> columns.merge(id, drift, Drift::or)));
    Drifts input =
        new Drifts(
            columns,
            inputs.stream().allMatch(Rerun::keepsOrder)
                && (keepsOrder.test(plan) || isNarrow(plan)));
    return keepsRows(plan, input)
        ? new Rerun(true, input.ordered(), drifting(plan, input, inputs))
        : Rerun.UNKNOWN;
  }

  private static boolean isNarrow(LogicalPlan plan) {
    if (plan instanceof LogicalRDD source) {
      return TaskRdd.keepsOrder(source.rdd());
    }
    return plan.children().isEmpty()
        || NARROW.contains(plan.getClass())
        || NARROW_PYTHON.matcher(plan.nodeName()).matches()
        || (plan instanceof Repartition coalesce && !coalesce.shuffle())
        || (plan instanceof Sort sort && !sort.global());
  }

  private static boolean keepsRows(LogicalPlan plan, Drifts input) {
    boolean picksByPosition =
        plan instanceof GlobalLimit
            || plan instanceof Offset
            || plan instanceof Tail
            || plan instanceof Sample
            || GROUPED_CODE.matcher(plan.nodeName()).matches();
    return (input.ordered() || !picksByPosition)
        && input.ofAll(deciders(plan).stream()) == Drift.NONE;
  }

  /** The expressions that decide which rows there are, and in which partitions. */
  private static List<? extends Expression> deciders(LogicalPlan plan) {
    if (plan instanceof Project || plan instanceof Expand) {
      return List.of();
    } else if (plan instanceof Aggregate aggregate) {
      return list(aggregate.groupingExpressions());
    } else if (plan instanceof Window window) {
      return list(window.partitionSpec());
    } else if (plan.expressions().nonEmpty() || isNarrow(plan) || plan instanceof GlobalLimit) {
      return list(plan.expressions());
    }
    // DISTINCT and a repartition with no keys have no expressions, and depend on every column.
    return list(plan.children()).stream().flatMap(child -> list(child.output()).stream()).toList();
  }

  private static Map<ExprId, Drift> drifting(LogicalPlan plan, Drifts input, List<Rerun> inputs) {
    Map<ExprId, Expression> definitions = new HashMap<>();
    for (Expression expression : list(plan.expressions())) {
      if (expression instanceof Alias alias) {
        definitions.put(alias.exprId(), alias);
      }
    }
    Map<ExprId, Drift> drifting = new HashMap<>();
    List<Attribute> output = list(plan.output());
    for (int i = 0; i < output.size(); i++) {
      Attribute column = output.get(i);
      Drift drift =
          input
              .of(definitions.getOrDefault(column.exprId(), column))
              .or(addedBy(plan, i, column, input, inputs));
      if (drift != Drift.NONE) {
        drifting.put(column.exprId(), drift);
      }
    }
    return drifting;
  }

  /** The drift of an output column that its expression does not show. */
  private static Drift addedBy(
      LogicalPlan plan, int index, Attribute column, Drifts input, List<Rerun> inputs) {
    if (plan instanceof Union) {
      return Drift.worst(
          IntStream.range(0, inputs.size())
              .mapToObj(
                  side ->
                      inputs
                          .get(side)
                          .drift(Stream.of(plan.children().apply(side).output().apply(index)))));
    } else if (plan instanceof Expand expand) {
      return input.ofAll(list(expand.projections()).stream().map(row -> row.apply(index)));
    } else if (input.ordered()) {
      return Drift.NONE;
    } else if (plan instanceof Deduplicate distinct) {
      return list(distinct.keys()).stream().anyMatch(column::semanticEquals)
          ? Drift.NONE
          : Drift.ANY;
    }
    // The user's code is trusted to be deterministic, but it may well add up doubles.
    boolean fromCode =
        plan instanceof LogicalRDD
            || plan instanceof SerializeFromObject
            || plan.nodeName().contains("MapIn");
    return fromCode && Drifts.rounds(column.dataType()) ? Drift.ROUNDING : Drift.NONE;
  }

  private Rerun ofCommonTable(CTERelationRef table) {
    Optional<LogicalPlan> definition =
        Trees.all(query)
            .filter(node -> node instanceof CTERelationDef defined && defined.id() == table.cteId())
            .findFirst()
            .map(node -> node.children().head());
    if (definition.isPresent() && !commonTables.containsKey(table.cteId())) {
      // Enter a placeholder first, so that a recursive table does not analyse itself for ever.
      commonTables.put(table.cteId(), Rerun.UNKNOWN);
      commonTables.put(table.cteId(), of(definition.get()));
    }
    return definition
        .map(found -> renamed(commonTables.get(table.cteId()), list(found.output()), table))
        .orElse(Rerun.UNKNOWN);
  }

  /** Analyses the plan behind a cache, since Spark recomputes cached blocks that are lost. */
  private Rerun ofCache(InMemoryRelation cached) {
    SparkPlan plan =
        cached.cachedPlan() instanceof AdaptiveSparkPlanExec adaptive
            ? adaptive.inputPlan()
            : cached.cachedPlan();
    return Trees.all(plan)
        .flatMap(node -> Scala.optional(node.logicalLink()).stream())
        .findFirst()
        .map(source -> renamed(of(source), list(plan.output()), cached))
        .orElse(Rerun.UNKNOWN);
  }

  /** Restates a rerun for a leaf, such as a cache, that shows the same columns under new ids. */
  private static Rerun renamed(Rerun rerun, List<Attribute> columns, LogicalPlan leaf) {
    List<Attribute> output = list(leaf.output());
    if (output.size() != columns.size()) {
      return Rerun.UNKNOWN;
    }
    Map<ExprId, Drift> drifting = new HashMap<>();
    for (int i = 0; i < output.size(); i++) {
      drifting.put(output.get(i).exprId(), rerun.drift(Stream.of(columns.get(i))));
    }
    return new Rerun(rerun.keepsRows(), rerun.keepsOrder(), drifting);
  }
}
