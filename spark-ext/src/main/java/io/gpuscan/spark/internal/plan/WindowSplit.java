package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.function.WindowFunction;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shortcut.DoubleToDecimal;
import io.gpuscan.sql.internal.window.ScanAggregate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/** Divides the expressions of one window between our operator and Spark's. */
final class WindowSplit {
  private final Window window;
  private final SQLConf conf;

  private final List<Expression> calls = new ArrayList<>();
  private final List<Attribute> callResults = new ArrayList<>();
  private final List<Expression> mayFail = new ArrayList<>();
  private final List<NamedExpression> stock = new ArrayList<>();
  private final List<NamedExpression> results = new ArrayList<>();
  private final List<WindowFunction> functions = new ArrayList<>();
  private final Set<String> reasons = new LinkedHashSet<>();

  WindowSplit(Window window, SQLConf conf) {
    this.window = window;
    this.conf = conf;
    if (isWanted(window, conf)) {
      list(window.windowExpressions()).forEach(this::place);
    }
  }

  /** A window that holds one of our functions takes Spark's own along. */
  static boolean isWanted(Window window, SQLConf conf) {
    return Settings.of(conf).flag(Setting.REWRITE_BUILTINS)
        || list(window.expressions()).stream()
            .flatMap(Trees::all)
            .anyMatch(ScanAggregate.class::isInstance);
  }

  /** What our operator computes. */
  List<Expression> calls() {
    return calls;
  }

  /** Those calls as the engines' functions. Their arguments are not yet given columns. */
  List<WindowFunction> functions() {
    return functions;
  }

  /** The columns that our operator adds. */
  List<Attribute> callResults() {
    return callResults;
  }

  /** Last steps that can raise an error, which Spark's operator would raise for every row. */
  List<Expression> mayFail() {
    return mayFail;
  }

  /** What Spark's window operator computes, over the output of ours. */
  List<NamedExpression> stock() {
    return stock;
  }

  /** The window's columns in their order, over the output of both. */
  List<NamedExpression> results() {
    return results;
  }

  /** Why functions that were meant for our operator are not there. */
  Set<String> reasons() {
    return reasons;
  }

  private void place(NamedExpression named) {
    if (named instanceof Alias alias
        && alias.child() instanceof WindowExpression call
        && translate(call, named).filter(Translation::isDirect).isPresent()) {
      calls.add(call);
      callResults.add(alias.toAttribute());
      results.add(alias.toAttribute());
      return;
    }
    Expression rest = Trees.replace((Expression) named, node -> extract(node, named));
    boolean needsSpark = Trees.all(rest).anyMatch(WindowExpression.class::isInstance);
    if (needsSpark) {
      stock.add((NamedExpression) rest);
    }
    results.add(needsSpark ? named.toAttribute() : (NamedExpression) DoubleToDecimal.within(rest));
  }

  private Optional<Expression> extract(Expression node, NamedExpression column) {
    return node instanceof WindowExpression call
        ? translate(call, column).map(translation -> take(call, translation))
        : Optional.empty();
  }

  private Expression take(WindowExpression call, Translation translation) {
    List<Attribute> parts = new ArrayList<>();
    for (DataType type : translation.resultTypes()) {
      boolean nullable = !translation.isDirect() || call.nullable();
      parts.add(
          Trees.attribute("_scan" + (callResults.size() + parts.size()), type)
              .withNullability(nullable));
    }
    calls.add(call);
    callResults.addAll(parts);
    Expression value = translation.finish().apply(parts);
    if (conf.ansiEnabled() && MomentTranslator.mayDivideByZero(Translator.function(call))) {
      mayFail.add(value);
    }
    return value;
  }

  private Optional<Translation> translate(WindowExpression call, NamedExpression column) {
    try {
      Translation translation = translation(call, window, conf);
      functions.addAll(translation.functions());
      return Optional.of(translation);
    } catch (Unsupported unsupported) {
      reasons.add(WrittenCall.of(column, window).name() + ": " + unsupported.getMessage());
      return Optional.empty();
    }
  }

  /** Its arguments are not yet given columns. */
  static Translation translation(WindowExpression call, Window window, SQLConf conf)
      throws Unsupported {
    checkKeys("PARTITION BY", list(window.partitionSpec()));
    checkKeys(
        "ORDER BY",
        TableLayout.varying(window.orderSpec()).stream().map(SortOrder::child).toList());
    return new Translator(call, argument -> 0, conf).translate();
  }

  private static void checkKeys(String clause, List<Expression> keys) throws Unsupported {
    for (Expression key : keys) {
      if (!KeyColumns.canEncode(key.dataType())) {
        throw new Unsupported(
            "%s has a key of type %s, which the extension cannot sort"
                .formatted(clause, key.dataType().sql()),
            "Use numbers, strings, dates or structs of those, such as the elements of an array");
      }
    }
  }
}
