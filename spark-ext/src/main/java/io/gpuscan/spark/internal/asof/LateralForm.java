package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.asof.ClosestJoin.Search;
import io.gpuscan.sql.internal.asof.Direction;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.SubtractDates;
import org.apache.spark.sql.catalyst.expressions.SubtractTimestamps;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Reads an as-of join that is written as a lateral subquery:
 *
 * <pre>
 * SELECT * FROM l LEFT JOIN LATERAL (
 *   SELECT v FROM r WHERE r.k = l.k AND r.t &lt;= l.t ORDER BY r.t DESC LIMIT 1)</pre>
 */
final class LateralForm {
  private final LateralJoin join;

  /** What the subquery's projections compute, over the columns of both sides. */
  private final Map<ExprId, Expression> aliases = new HashMap<>();

  private final List<Expression> terms = new ArrayList<>();
  private final List<SortOrder> order = new ArrayList<>();
  private LogicalPlan right;

  private LateralForm(LateralJoin join) {
    this.join = join;
  }

  /** Empty if the subquery does not ask for the closest row at all. */
  static Optional<LogicalPlan> read(LateralJoin join) throws Declined {
    LateralForm form = new LateralForm(join);
    if (!form.takeApart()) {
      return Optional.empty();
    }
    Direction direction = form.order.get(0).isAscending() ? Direction.FORWARD : Direction.BACKWARD;
    Optional<Expression> comparison =
        form.terms.stream().filter(term -> form.comparesTimes(term, direction)).findFirst();
    return comparison.isEmpty()
        ? Optional.empty()
        : Optional.of(form.build(comparison.get(), direction));
  }

  private boolean takeApart() {
    if (!(belowProjections(join.right().plan()) instanceof GlobalLimit global
        && global.limitExpr().equals(Trees.literal(1))
        && global.child() instanceof LocalLimit local
        && local.limitExpr().equals(Trees.literal(1))
        && belowProjections(local.child()) instanceof Sort sort
        && sort.global())) {
      return false;
    }
    List<Expression> conditions = new ArrayList<>();
    right = sort.child();
    while (Conditions.isCorrelated(right)) {
      LogicalPlan below = belowProjections(right);
      if (!(below instanceof Filter filter)) {
        right = below;
        break;
      }
      conditions.add(filter.condition());
      right = filter.child();
    }
    conditions.forEach(condition -> terms.addAll(Conditions.split(expanded(condition))));
    list(sort.order()).forEach(key -> order.add((SortOrder) expanded(key)));
    return true;
  }

  private LogicalPlan belowProjections(LogicalPlan plan) {
    if (plan instanceof Project project) {
      for (NamedExpression column : list(project.projectList())) {
        if (column instanceof Alias alias) {
          aliases.put(alias.exprId(), alias.child());
        }
      }
    }
    return plan instanceof Project || plan instanceof SubqueryAlias
        ? belowProjections(plan.children().head())
        : plan;
  }

  /** The same value, over the columns of the two sides. */
  private Expression expanded(Expression expression) {
    return Trees.replace(
        expression,
        node -> {
          if (node instanceof OuterReference outer) {
            return Optional.of(outer.toAttribute());
          }
          return node instanceof Attribute column
              ? Optional.ofNullable(aliases.get(column.exprId())).map(this::expanded)
              : Optional.empty();
        });
  }

  private boolean comparesTimes(Expression term, Direction direction) {
    return Inequality.of(term)
        .filter(times -> isRightTime(times.sought(direction)) && isOfLeft(times.origin(direction)))
        .isPresent();
  }

  private boolean isOfLeft(Expression value) {
    return !value.references().isEmpty() && Conditions.readsOnly(value, join.left());
  }

  /** Whether it is the first sort key, perhaps in a wider type that keeps its values apart. */
  private boolean isRightTime(Expression value) {
    if (value.semanticEquals(order.get(0).child())) {
      return true;
    }
    if (!(value instanceof Cast cast)) {
      return false;
    }
    DataType from = cast.child().dataType();
    DataType to = cast.dataType();
    boolean widens =
        (to instanceof IntegralType || to instanceof DecimalType)
            ? from instanceof NumericType && Cast.canUpCast(from, to)
            : from instanceof DateType
                && (to instanceof TimestampType || to instanceof TimestampNTZType);
    return widens && isRightTime(cast.child());
  }

  private LogicalPlan build(Expression comparison, Direction direction) throws Declined {
    if (Conditions.isCorrelated(right)
        || !join.left().outputSet().intersect(right.outputSet()).isEmpty()) {
      throw new Declined(
          "the subquery reads the left side elsewhere than in its WHERE and SELECT. Move those conditions to the WHERE that stands before its ORDER BY");
    } else if (join.condition().exists(condition -> !condition.equals(Trees.literal(true)))) {
      throw new Declined("the lateral join has an ON condition. Filter the result by it");
    }
    // The subquery's computed columns must be NULL where there is no match.
    Alias found = Trees.alias(Trees.literal(true), "_found");
    List<NamedExpression> marked = new ArrayList<>(list(right.output()));
    marked.add(found);
    JoinTerms sorted = new JoinTerms(join.left(), new Project(seq(marked), right));
    for (Expression term : terms) {
      if (term == comparison) {
        continue;
      }
      if (boundsDistance(term, direction)) {
        SparksForm.requireSteadyClocks(term);
        sorted.addBound(term);
      } else {
        sorted.add(term);
      }
    }
    List<SortOrder> ties = ties(direction);
    sorted.requireSortable(ties);
    Inequality times = Inequality.of(comparison).orElseThrow();
    boolean inner = !(join.joinType() instanceof LeftOuter$);
    ClosestJoin closest =
        sorted.join(
            times.origin(direction),
            times.sought(direction),
            ties,
            new Search(direction, times.orEqual(), inner));
    return new Project(
        seq(
            output(
                closest,
                inner ? Optional.empty() : Optional.of(found.toAttribute().withNullability(true)))),
        closest);
  }

  /** Either {@code r.t >= l.t - 5} or {@code l.t - r.t <= 5}, or their forward forms. */
  private boolean boundsDistance(Expression term, Direction direction) {
    Optional<Inequality> found = Inequality.of(term);
    if (found.isEmpty() || Conditions.readsOnly(term, right)) {
      return false;
    }
    Inequality bound = found.get();
    if (isRightTime(bound.origin(direction)) && isOfLeft(bound.sought(direction))) {
      return true;
    }
    Expression distance = bound.lesser();
    while (distance instanceof Cast cast && isWideningNumber(cast)) {
      distance = cast.child();
    }
    if (!(distance instanceof Subtract
        || distance instanceof SubtractDates
        || distance instanceof SubtractTimestamps)) {
      return false;
    }
    Inequality span = new Inequality(distance.children().last(), distance.children().head(), true);
    return isRightTime(span.sought(direction))
        && isOfLeft(span.origin(direction))
        && Conditions.readsOnly(bound.greater(), join.left());
  }

  private static boolean isWideningNumber(Cast cast) {
    return cast.dataType() instanceof DayTimeIntervalType
        ? cast.child().dataType() instanceof DayTimeIntervalType
        : cast.dataType() instanceof NumericType
            && Cast.canUpCast(cast.child().dataType(), cast.dataType());
  }

  /** The subquery takes the first row of its order, and a backward search takes the last. */
  private List<SortOrder> ties(Direction direction) throws Declined {
    List<SortOrder> ties = new ArrayList<>();
    for (SortOrder key : order.subList(1, order.size())) {
      if (!Conditions.readsOnly(key, right)) {
        throw new Declined(
            "the sort key %s reads the left side. Break ties by columns of the right side only"
                .formatted(key.child().sql()));
      }
      boolean keep = direction == Direction.FORWARD;
      ties.add(
          Columns.order(
              key.child(),
              key.isAscending() == keep,
              key.nullOrdering() instanceof NullsFirst$ == keep));
    }
    return ties;
  }

  private List<NamedExpression> output(ClosestJoin closest, Optional<Attribute> found)
      throws Declined {
    Map<ExprId, Expression> joined = new HashMap<>();
    list(closest.output()).forEach(column -> joined.put(column.exprId(), column));
    List<NamedExpression> output = new ArrayList<>();
    for (Attribute column : list(join.output())) {
      Expression value = Columns.substitute(expanded(column), joined);
      boolean ofSubquery = output.size() >= join.left().output().size();
      if (!value.deterministic()
          || Conditions.holds(value, PlanExpression.class)
          || (ofSubquery && join.left().outputSet().contains(column))) {
        throw new Declined(
            "the column %s is not computed from the matched rows alone. Select plain columns of the right side in the subquery, and compute it after the join"
                .formatted(column.name()));
      }
      if (value instanceof Attribute same && same.exprId().equals(column.exprId())) {
        output.add(same);
      } else {
        output.add(
            Columns.as(
                column,
                found.map(marker -> Columns.when(new IsNotNull(marker), value)).orElse(value)));
      }
    }
    return output;
  }
}
