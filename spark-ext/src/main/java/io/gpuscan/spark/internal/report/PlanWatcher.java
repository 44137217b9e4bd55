package io.gpuscan.spark.internal.report;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.asof.LeftToSpark;
import io.gpuscan.spark.internal.config.Mistakes;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.plan.WindowSurvey;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/**
 * Plans nothing. It sees each query as its planning starts, notes the settings, and logs what the
 * user should know before the query runs.
 */
final class PlanWatcher extends SparkStrategy {
  private static final Logger LOG = LoggerFactory.getLogger("io.gpuscan");
  private static final TreeNodeTag<Map<String, String>> SETTINGS =
      new TreeNodeTag<>("gpuscan.settings");
  private static final int REMEMBERED_LINES = 1000;

  /** A job may plan one query many times, and a stream makes a new session for its batches. */
  private static final Map<SparkContext, Set<String>> LOGGED = new WeakHashMap<>();

  private final SparkSession session;

  PlanWatcher(SparkSession session) {
    this.session = session;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    // Adaptive execution plans the rest of a query again after each stage.
    if (plan instanceof ReturnAnswer answer
        && Trees.all(plan).noneMatch(LogicalQueryStage.class::isInstance)) {
      SQLConf conf = SQLConf.get();
      answer.child().setTagValue(SETTINGS, Settings.of(conf).values());
      // The history starts to listen here, before the first action.
      History.of(session.sparkContext());
      Mistakes.in(conf, session.sparkContext().conf()).stream()
          .filter(this::isNews)
          .forEach(LOG::warn);
      logWhatIsLeft(plan, conf);
    }
    return seq(List.<SparkPlan>of());
  }

  /** A DataFrame keeps its plan, so these need not be the settings that it later runs under. */
  static Map<String, String> settingsOf(QueryExecution query) {
    return Scala.optional(query.sparkPlan().logicalLink())
        .flatMap(root -> Scala.optional(root.getTagValue(SETTINGS)))
        .orElseGet(() -> Settings.of(query.sparkSession().sessionState().conf()).values());
  }

  /** It is a warning only if the user asked for the extension, by a setting or by a function. */
  private void logWhatIsLeft(LogicalPlan plan, SQLConf conf) {
    Set<String> reasons = new LinkedHashSet<>();
    boolean asked = false;
    for (LogicalPlan node : Trees.all(plan).toList()) {
      if (node instanceof LeftToSpark join) {
        asked = true;
        reasons.add(join.reason());
      } else if (node instanceof Window window && WindowSurvey.isWanted(window, conf)) {
        asked |= reasons.addAll(WindowSurvey.reasons(window, conf));
      } else if (node instanceof Window && Settings.of(conf).flag(Setting.ENABLED)) {
        reasons.add("built-in window functions: " + Setting.REWRITE_BUILTINS.key() + " is false");
      }
    }
    String line =
        Report.oneLine(
            "Left to Spark: %s. gpuscan.report(df), or GpuFunctions.report(df), says more."
                .formatted(String.join("; ", reasons)));
    if (!reasons.isEmpty() && isNews(line)) {
      if (asked) {
        LOG.warn(line);
      } else {
        LOG.info(line);
      }
    }
  }

  private boolean isNews(String line) {
    synchronized (LOGGED) {
      Set<String> lines = LOGGED.computeIfAbsent(session.sparkContext(), unused -> new HashSet<>());
      if (lines.size() == REMEMBERED_LINES) {
        lines.clear();
      }
      return lines.add(line);
    }
  }
}
