package io.gpuscan.spark.internal.report;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static java.util.stream.Collectors.joining;

import io.gpuscan.spark.internal.asof.BroadcastAsOfExec;
import io.gpuscan.spark.internal.asof.JoinSurvey;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.plan.WindowSurvey;
import io.gpuscan.spark.internal.plan.WindowSurvey.Call;
import io.gpuscan.spark.internal.report.Finding.Kind;
import io.gpuscan.spark.internal.report.Finding.Verdict;
import io.gpuscan.spark.internal.report.Report.Line;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.internal.SQLConf;

/** Finds the windows and the as-of joins of a query, in the order in which they are computed. */
final class Findings {
  private static final String ACCELERATED = "Accelerated";
  private static final String LEFT = "Left to Spark";

  private final Settings settings;
  private final SQLConf conf;
  private final List<SparkPlan> operators = new ArrayList<>();
  private final Set<SparkPlan> seen = identitySet();
  private final Set<SparkPlan> cached = identitySet();

  private Findings(Settings settings, SQLConf conf) {
    this.settings = settings;
    this.conf = conf;
  }

  /** The settings are those under which the query was planned. */
  static List<Finding> of(QueryExecution query, Settings settings) {
    Findings findings = new Findings(settings, query.sparkSession().sessionState().conf());
    findings.visit(query.executedPlan(), false);
    return Stream.concat(findings.sparksJoins(query.analyzed()), findings.ofOperators()).toList();
  }

  private static <T> Set<T> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }

  private void visit(SparkPlan plan, boolean inCache) {
    if (!seen.add(plan)) {
      return;
    }
    if (plan instanceof InMemoryTableScanExec scan) {
      visit(scan.relation().cachedPlan(), true);
    }
    list(plan.subqueries()).forEach(subquery -> visit(subquery, inCache));
    Plans.inputs(plan).forEach(input -> visit(input, inCache));
    operators.add(plan);
    if (inCache) {
      cached.add(plan);
    }
  }

  /** A window has several operators if Spark computes some of its calls, or if it has a limit. */
  private Stream<Finding> ofOperators() {
    Map<Window, List<SparkPlan>> byWindow = new IdentityHashMap<>();
    List<Supplier<Finding>> found = new ArrayList<>();
    for (SparkPlan operator : operators) {
      if (operator instanceof BroadcastAsOfExec) {
        found.add(() -> broadcastJoin(operator));
      }
      WindowSurvey.computedBy(operator)
          .ifPresent(
              window -> {
                if (byWindow.putIfAbsent(window, new ArrayList<>()) == null) {
                  found.add(() -> ofWindow(window, byWindow.get(window)));
                }
                byWindow.get(window).add(operator);
              });
    }
    return found.stream().map(Supplier::get);
  }

  private Finding ofWindow(Window window, List<SparkPlan> computing) {
    List<Call> calls = WindowSurvey.calls(window, conf);
    List<PrefixScanExec> ours =
        computing.stream()
            .filter(PrefixScanExec.class::isInstance)
            .map(PrefixScanExec.class::cast)
            .toList();
    Optional<String> joinedOn = JoinSurvey.joinedOn(window);
    boolean join = joinedOn.isPresent();
    List<String> possible = new ArrayList<>();
    Map<String, List<String>> byObstacle = new LinkedHashMap<>();
    for (Call call : calls) {
      call.obstacle()
          .map(why -> byObstacle.computeIfAbsent(why, unused -> new ArrayList<>()))
          .orElse(possible)
          .add(call.written().text());
    }
    boolean onlySorted = !ours.isEmpty() && ours.stream().allMatch(PrefixScanExec::onlySorts);
    boolean taken = !possible.isEmpty() && !ours.isEmpty() && !onlySorted;
    boolean wouldGain = !possible.isEmpty() && !taken && needsRewriting();

    List<Line> lines = new ArrayList<>();
    if (taken) {
      lines.add(
          new Line(
              ACCELERATED,
              join ? "Both sides are shuffled and sorted together." : String.join(", ", possible)));
    } else if (!possible.isEmpty()) {
      lines.add(notTaken(join ? List.of() : possible));
    }
    byObstacle.forEach((why, texts) -> lines.add(line(LEFT, join ? List.of() : texts, why)));
    if (onlySorted) {
      lines.add(new Line("Sorting", "The extension shuffles and sorts the rows for Spark."));
    }
    if (cached.contains(computing.get(0))) {
      lines.add(
          new Line("Cache", "Its result is cached, so it runs only when the cache is filled."));
    }
    new Readers(settings).of(computing.get(0)).forEach(text -> lines.add(new Line("Reader", text)));
    lines.addAll(new Figures(ours, settings).lines());
    return new Finding(
        join ? Kind.JOIN : Kind.WINDOW,
        join
            ? "on " + joinedOn.get()
            : calls.isEmpty() ? "" : "OVER (" + calls.get(0).written().over() + ")",
        !taken ? Verdict.SPARK : byObstacle.isEmpty() ? Verdict.ACCELERATED : Verdict.PARTLY,
        wouldGain,
        lines);
  }

  private Finding broadcastJoin(SparkPlan join) {
    Set<ExprId> left = new HashSet<>();
    list(join.children().head().output()).forEach(column -> left.add(column.exprId()));
    String columns =
        list(join.expressions()).stream()
            .flatMap(Trees::all)
            .filter(node -> node instanceof Attribute column && left.contains(column.exprId()))
            .map(column -> ((Attribute) column).name())
            .distinct()
            .collect(joining(", "));
    List<Line> lines = new ArrayList<>();
    lines.add(
        new Line(ACCELERATED, "The right side is broadcast, so the left side is not shuffled."));
    new Readers(settings).of(join).forEach(text -> lines.add(new Line("Reader", text)));
    lines.addAll(new Figures(List.of(join), settings).lines());
    return new Finding(
        Kind.JOIN, columns.isEmpty() ? "" : "on " + columns, Verdict.ACCELERATED, false, lines);
  }

  /** The optimiser leaves no trace of Spark's own as-of joins, so they are found before it. */
  private Stream<Finding> sparksJoins(LogicalPlan analysed) {
    boolean rewrites = settings.flag(Setting.ENABLED) && settings.flag(Setting.REWRITE_BUILTINS);
    return JoinSurvey.builtins(analysed).stream()
        .filter(join -> !rewrites || join.obstacle().isPresent())
        .map(
            join ->
                new Finding(
                    Kind.JOIN,
                    "written as " + join.form(),
                    Verdict.SPARK,
                    join.obstacle().isEmpty() && needsRewriting(),
                    List.of(
                        join.obstacle()
                            .map(why -> line(LEFT, List.of(), why))
                            .orElseGet(() -> notTaken(List.of())))));
  }

  private boolean needsRewriting() {
    return settings.flag(Setting.ENABLED) && !settings.flag(Setting.REWRITE_BUILTINS);
  }

  /** For what the extension could compute, and does not. */
  private Line notTaken(List<String> calls) {
    if (needsRewriting()) {
      return line("Would gain", calls, "set " + Setting.REWRITE_BUILTINS.key() + " to true");
    }
    return line(
        LEFT,
        calls,
        settings.flag(Setting.ENABLED)
            ? "it was planned under other settings. If it is cached, unpersist it and cache it again"
            : "the setting " + Setting.ENABLED.key() + " is false. Set it to true");
  }

  private static Line line(String label, List<String> calls, String reason) {
    return new Line(
        label,
        calls.isEmpty() ? Words.sentence(reason) : String.join(", ", calls) + ": " + reason + ".");
  }
}
