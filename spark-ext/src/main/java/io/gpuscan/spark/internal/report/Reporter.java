package io.gpuscan.spark.internal.report;

import io.gpuscan.spark.internal.config.Mistakes;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.report.Finding.Kind;
import io.gpuscan.spark.internal.report.Finding.Verdict;
import io.gpuscan.spark.internal.report.History.Run;
import io.gpuscan.spark.internal.report.Report.Section;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;

/** Writes the report of a query, from its latest run or else from its plan. */
final class Reporter {
  private final SparkSession session;
  private final SQLConf conf;

  Reporter(SparkSession session) {
    this.session = session;
    conf = session.sessionState().conf();
  }

  Report report(LogicalPlan plan) {
    if (plan.isStreaming()) {
      return new Report(
          List.of(
              "This DataFrame is a stream, and Spark allows no window with OVER on a stream. Compute the window inside foreachBatch, and ask for the report of the DataFrame there."),
          List.of());
    }
    // A statement such as INSERT has run by now, and must not run again.
    QueryExecution query =
        session
            .sessionState()
            .executePlan(
                plan instanceof CommandResult result ? result.commandLogicalPlan() : plan,
                CommandExecutionMode.SKIP());
    query.assertAnalyzed();
    Settings settings = Settings.of(conf);
    Optional<Run> latest = History.of(session.sparkContext()).latest(session, query.analyzed());
    Optional<Run> current =
        latest.filter(run -> run.settings().equals(settings.values()) && !run.findings().isEmpty());
    List<Finding> findings =
        current.map(Run::findings).orElseGet(() -> Findings.of(query, settings));

    List<String> summary = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      tally(kind, findings).ifPresent(summary::add);
    }
    if (findings.isEmpty()) {
      summary.add("This query computes no window and no as-of join.");
    }
    long gaining = findings.stream().filter(Finding::wouldGain).count();
    if (gaining > 0) {
      summary.add(
          "%s would gain from setting %s to true."
              .formatted(
                  findings.size() == 1
                      ? "It"
                      : gaining == findings.size() ? "Each" : gaining + " of them",
                  Setting.REWRITE_BUILTINS.key()));
    }
    if (!findings.isEmpty()) {
      summary.add(
          latest
              .map(run -> action(run, settings))
              .orElse("It has not run yet. After an action, this report adds what happened."));
    }
    Mistakes.in(conf, session.sparkContext().conf())
        .forEach(warning -> summary.add("Warning: " + warning));
    return new Report(summary, sections(findings));
  }

  private static Optional<String> tally(Kind kind, List<Finding> findings) {
    List<Verdict> verdicts =
        findings.stream().filter(found -> found.kind() == kind).map(Finding::verdict).toList();
    if (verdicts.isEmpty()) {
      return Optional.empty();
    }
    String opening = "This query has " + Words.count(verdicts.size(), kind.noun);
    List<Verdict> distinct = verdicts.stream().distinct().sorted().toList();
    if (distinct.size() == 1) {
      return Optional.of(
          "%s, which %s %s.".formatted(opening, be(verdicts.size()), distinct.get(0).words));
    }
    List<String> parts = new ArrayList<>();
    for (Verdict verdict : distinct) {
      int count = Collections.frequency(verdicts, verdict);
      parts.add(count + " " + be(count) + " " + verdict.words);
    }
    return Optional.of(opening + ": " + Words.series(parts) + ".");
  }

  private static String be(int count) {
    return count == 1 ? "is" : "are";
  }

  private static String action(Run run, Settings now) {
    if (!run.settings().equals(now.values())) {
      return "It has not run under the present settings. Spark may keep the old plan of a DataFrame, so build the DataFrame again before you run it.";
    }
    String took = "Its latest action took " + Words.time(run.nanos());
    return run.findings().isEmpty()
        ? took
            + ", and computed none of this. Spark skips what an action does not need, as with count(), or where there are no rows."
        : took + ".";
  }

  private static List<Section> sections(List<Finding> findings) {
    Map<Kind, Integer> numbers = new EnumMap<>(Kind.class);
    List<Section> sections = new ArrayList<>();
    for (Finding finding : findings) {
      String title = finding.kind().title + " " + numbers.merge(finding.kind(), 1, Integer::sum);
      sections.add(
          new Section(
              finding.detail().isEmpty() ? title : title + ": " + finding.detail(),
              finding.lines()));
    }
    return sections;
  }
}
