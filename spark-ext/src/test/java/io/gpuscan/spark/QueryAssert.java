package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.plan.NotAcceleratedExec;
import io.gpuscan.spark.internal.plan.Placement;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;

/** Runs a query once, and checks both its answer and how it ran. */
public final class QueryAssert {
  private final Dataset<Row> query;
  private final List<Row> rows;

  public QueryAssert(Dataset<Row> query) {
    this.query = query;
    this.rows = query.collectAsList();
  }

  public List<Row> rows() {
    return rows;
  }

  public List<Object> column(int index) {
    return rows.stream().map(row -> row.get(index)).toList();
  }

  /** The operators that ran, through adaptive stages. */
  public <T> List<T> operators(Class<T> type) {
    return Plans.operators(query.queryExecution().executedPlan())
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  /** A metric's total over this project's operators. */
  public long metric(Metric metric) {
    return Plans.metrics(query.queryExecution().executedPlan()).get(metric);
  }

  /** Spark's exchanges and our packed shuffles. */
  public long shuffles() {
    return operators(ShuffleExchangeExec.class).size()
        + operators(PrefixScanExec.class).stream()
            .filter(scan -> scan.placement() != Placement.IN_PLACE)
            .count();
  }

  public String plan() {
    return query.queryExecution().executedPlan().toString();
  }

  /** Every window function ran in our operator, and on the engine that was asked for. */
  public QueryAssert runsAsPrefixScan() {
    assertThat(operators(WindowExec.class)).as(plan()).isEmpty();
    return usesPrefixScan().ranOnChosenEngine();
  }

  public QueryAssert usesPrefixScan() {
    assertThat(operators(PrefixScanExec.class)).as(plan()).isNotEmpty();
    return this;
  }

  /**
   * The engine that was asked for evaluated every row but those of paged keys, which the CPU engine
   * evaluates. Keys may be paged only if the test has lowered a budget itself.
   */
  public QueryAssert ranOnChosenEngine() {
    RuntimeConfig conf = query.sparkSession().conf();
    String engine = conf.get(Setting.ENGINE.key(), "auto");
    if (!engine.equalsIgnoreCase("auto")) {
      long paged = metric(Metric.PAGED_ROWS);
      long onGpu = metric(Metric.GPU_ROWS);
      long onCpu = metric(Metric.CPU_ROWS) - paged;
      assertThat(engine.equalsIgnoreCase("gpu") ? onCpu : onGpu)
          .as("rows on the other engine")
          .isZero();
      assertThat(rows.isEmpty() || onGpu + onCpu + paged > 0).as("rows on an engine").isTrue();
      if (Stream.of(Setting.TASK_BYTES, Setting.ENGINE_LIMIT_BYTES)
          .noneMatch(budget -> conf.getAll().contains(budget.key()))) {
        pagesNoKey();
      }
    }
    return this;
  }

  /** For a test with a small budget, whose point is that the chosen engine does the evaluating. */
  public QueryAssert pagesNoKey() {
    assertThat(metric(Metric.PAGED_ROWS)).as("rows of paged keys").isZero();
    return this;
  }

  public QueryAssert runsRowByRow() {
    assertThat(operators(PrefixScanExec.class)).as(plan()).allMatch(PrefixScanExec::onlySorts);
    assertThat(operators(WindowExec.class)).as(plan()).isNotEmpty();
    return this;
  }

  public QueryAssert explainsThat(String reason) {
    assertThat(operators(NotAcceleratedExec.class))
        .as(plan())
        .anyMatch(marker -> marker.reason().contains(reason));
    assertThat(plan()).contains(reason);
    return this;
  }

  public QueryAssert splitsKeys() {
    assertThat(metric(Metric.PIECES)).as("pieces").isGreaterThan(1);
    return this;
  }

  public QueryAssert spills() {
    assertThat(metric(Metric.SPILL_BYTES)).as("spilled bytes").isPositive();
    return this;
  }

  /** The same columns and rows as a query with the extension turned off, in any order. */
  public QueryAssert matches(String oracle) {
    QueryAssert expected = stock(oracle);
    RowMatcher.assertSame(rows, expected.rows, plan());
    return this;
  }

  public QueryAssert matchesInOrder(String oracle) {
    RowMatcher.assertSameInOrder(rows, stock(oracle).rows, plan());
    return this;
  }

  /** Also needs no more shuffles. */
  public QueryAssert matchesWithNoMoreShuffles(String oracle) {
    QueryAssert expected = stock(oracle);
    RowMatcher.assertSame(rows, expected.rows, plan());
    assertThat(shuffles())
        .as("%s against %s", plan(), expected.plan())
        .isLessThanOrEqualTo(expected.shuffles());
    return this;
  }

  private QueryAssert stock(String oracle) {
    RuntimeConfig conf = query.sparkSession().conf();
    String enabled = conf.get(Setting.ENABLED.key(), "true");
    conf.set(Setting.ENABLED.key(), "false");
    try {
      QueryAssert expected = new QueryAssert(query.sparkSession().sql(oracle));
      assertThat(expected.operators(JavaUnaryExec.class)).isEmpty();
      assertThat(types(query)).isEqualTo(types(expected.query));
      return expected;
    } finally {
      conf.set(Setting.ENABLED.key(), enabled);
    }
  }

  private static List<String> types(Dataset<Row> data) {
    return Arrays.stream(data.schema().fields())
        .map(field -> field.dataType().sql() + (field.nullable() ? "" : " NOT NULL"))
        .toList();
  }
}
