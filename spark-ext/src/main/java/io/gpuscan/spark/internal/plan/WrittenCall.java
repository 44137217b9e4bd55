package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;
import static java.util.stream.Collectors.joining;

import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.window.HolisticCall;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Cast$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * A window call in the user's words. The optimiser replaces many functions, such as {@code median}
 * by {@code percentile}, so the words are noted on each call when it is analysed.
 *
 * @param name of the function
 * @param text the function with its arguments, and the name of its column if the user gave one
 * @param over the keys and the order of its window
 */
public record WrittenCall(String name, String text, String over) {
  /** Spark's own operators take tags to the executors, so a note holds no class of ours. */
  private static final TreeNodeTag<List<String>> NOTE = new TreeNodeTag<>("gpuscan.written");

  private static final int MAX_LENGTH = 80;

  /** The hidden column by which the pandas API on Spark keeps its rows in order. */
  private static final String PANDAS_ORDER = "__natural_order__";

  /** The methods of the pandas API on Spark, by the names of the expressions behind them. */
  private static final Map<String, String> PANDAS_METHODS =
      Map.of(
          "pandas_product", "cumprod",
          "null_index", "interpolate",
          "last_non_null", "interpolate");

  /** The rule of the analyser that makes the notes. */
  public static Rule<LogicalPlan> noting() {
    return new Rule<>() {
      @Override
      public LogicalPlan apply(LogicalPlan plan) {
        note(plan);
        return plan;
      }
    };
  }

  /** What was analysed earlier has its notes, and other threads may be reading it. */
  private static void note(LogicalPlan plan) {
    if (plan.analyzed() || !plan.containsPattern(TreePattern.WINDOW())) {
      return;
    }
    if (plan instanceof Window window && window.resolved()) {
      for (NamedExpression column : list(window.windowExpressions())) {
        if (noteOn(column).isEmpty()) {
          callIn(column).ifPresent(call -> call.setTagValue(NOTE, read(column, window).asNote()));
        }
      }
    }
    list(plan.children()).forEach(WrittenCall::note);
  }

  /** A column that the optimiser made has no note, and is described as it stands. */
  static WrittenCall of(NamedExpression column, Window window) {
    return noteOn(column).orElseGet(() -> read(column, window));
  }

  /** Where a rule wraps a call in another expression, Spark moves the note to that one. */
  private static Optional<WrittenCall> noteOn(NamedExpression column) {
    return Trees.all((Expression) column)
        .flatMap(node -> Scala.optional(node.getTagValue(NOTE)).stream())
        .findFirst()
        .map(note -> new WrittenCall(note.get(0), note.get(1), note.get(2)));
  }

  private List<String> asNote() {
    return Arrays.asList(name, text, over);
  }

  static Optional<WindowExpression> callIn(NamedExpression column) {
    return Trees.all((Expression) column)
        .filter(WindowExpression.class::isInstance)
        .map(WindowExpression.class::cast)
        .findFirst();
  }

  private static WrittenCall read(NamedExpression column, Window window) {
    Expression function = callIn(column).map(Translator::function).orElse((Expression) column);
    String over = over(window);
    if (function instanceof HolisticCall size && size.kind() == HolisticCall.Kind.SET_SIZE) {
      return new WrittenCall(
          "collect_set", "size(collect_set(%s))".formatted(sql(size.value(), window)), over);
    }
    String name = nameOf(function, over);
    // Spark makes up a name for a column that has none, or that is part of a larger expression.
    boolean named = !column.name().matches("(?s)_we\\d+|.* OVER \\(.*");
    return new WrittenCall(
        name,
        "%s(%s)%s"
            .formatted(
                name, arguments(function, window), named ? " AS " + shortened(column.name()) : ""),
        over);
  }

  private static String nameOf(Expression function, String over) {
    if (function instanceof PythonFuncExpression udf) {
      return udf.name();
    } else if (function instanceof UserDefinedExpression udf) {
      return udf.name();
    } else if (function.prettyName().startsWith("asof_")) {
      return "as-of join";
    } else if (function instanceof ApproximatePercentile && over.endsWith(PANDAS_ORDER)) {
      return "quantile";
    }
    String name =
        Scala.optional(function.getTagValue(FunctionRegistry$.MODULE$.FUNC_ALIAS()))
            .orElseGet(function::prettyName);
    return PANDAS_METHODS.getOrDefault(name, name.replaceFirst("^pandas_", ""));
  }

  /** Constants are left out, since those that the user wrote look just like the defaults. */
  private static String arguments(Expression function, Window window) {
    if (function instanceof RankLike) {
      return "";
    }
    List<Expression> all = list(function.children());
    return IntStream.range(0, all.size())
        .filter(position -> position == 0 || !all.get(position).foldable())
        .mapToObj(position -> sql(all.get(position), window))
        .collect(joining(", "));
  }

  private static String over(Window window) {
    String keys =
        list(window.partitionSpec()).stream().map(key -> sql(key, window)).collect(joining(", "));
    String order =
        list(window.orderSpec()).stream()
            .map(key -> sql(key.child(), window) + (key.isAscending() ? "" : " DESC"))
            .collect(joining(", "));
    return ((keys.isEmpty() ? "" : "PARTITION BY " + keys)
            + (order.isEmpty() ? "" : " ORDER BY " + order))
        .strip();
  }

  private static String sql(Expression expression, Window window) {
    try {
      Expression plain = plain(TableLayout.unnormalised(expression), window);
      String sql = plain.sql();
      return shortened(
          plain instanceof BinaryOperator ? sql.replaceFirst("(?s)^\\((.*)\\)$", "$1") : sql);
    } catch (Exception needsItsCasts) {
      // Any library's expression may be here, and its words must never fail the query.
      return expression.prettyName();
    }
  }

  /** Without what the analyser added: casts, table names, and columns for computed arguments. */
  private static Expression plain(Expression expression, Window window) {
    return Trees.replace(
        expression,
        node -> {
          if (node instanceof Cast cast
              && cast.getTagValue(Cast$.MODULE$.USER_SPECIFIED_CAST()).isEmpty()) {
            return Optional.of(plain(cast.child(), window));
          }
          return node instanceof Attribute column
              ? definition(column, window.child())
                  .map(value -> plain(value, window))
                  .or(() -> Optional.of(column.withQualifier(seq(List.<String>of()))))
              : Optional.empty();
        });
  }

  /** Spark computes an argument that is not a column below the window, under a name such as _w0. */
  private static Optional<Expression> definition(Attribute column, LogicalPlan below) {
    if (!column.name().matches("_w\\d+")) {
      return Optional.empty();
    } else if (below instanceof Window || below instanceof Filter) {
      return definition(column, below.children().head());
    }
    return list(below.expressions()).stream()
        .filter(named -> named instanceof Alias alias && alias.exprId().equals(column.exprId()))
        .map(alias -> alias.children().head())
        .findFirst();
  }

  private static String shortened(String text) {
    return text.length() <= MAX_LENGTH ? text : text.substring(0, MAX_LENGTH - 3) + "...";
  }
}
