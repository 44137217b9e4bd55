package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.parquet.Decoder;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.util.QueryExecutionListener;
import org.junit.jupiter.api.Test;

/**
 * Delta Lake and Iceberg as source and sink. The oracle never touches a table: it is stock Spark on
 * the rows that the table should hold.
 */
class BesideLakes extends PluginSuite {
  private static final String DELTA = "io.delta.sql.DeltaSparkSessionExtension";
  private static final String ICEBERG =
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";
  private static final String DELETED = "id % 7 = 3";
  private static final String TOTALS =
      """
      SELECT *, gpu_cumsum(i64) OVER w total, lag(text) OVER w previous
      FROM source WINDOW w AS (PARTITION BY bool ORDER BY id)
      """;
  private static final String LATEST =
      """
      SELECT * EXCEPT (n) FROM (
        SELECT *, row_number() OVER (PARTITION BY code ORDER BY id DESC) n FROM source) WHERE n = 1
      """;

  @Override
  public SparkConf conf() {
    return super.conf().set("spark.databricks.delta.snapshotPartitions", "1");
  }

  @Test
  void deltaLake() throws TimeoutException {
    extend(DELTA, true);
    set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");

    readsAndWrites("", "delta", "'delta.enableDeletionVectors' = 'true'", "Scan");
  }

  @Test
  void deltaFilesAreDecodedUnlessRowsAreMarkedAsDeleted() throws InterruptedException {
    extend(DELTA, true);
    set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    set(Setting.MIN_GPU_READ_BYTES, 0);
    String total = "SELECT *, gpu_cumsum(x) OVER (ORDER BY id) FROM ";
    Decoder.useOnCpu(HostDecoders.get());
    try {
      for (String property :
          List.of(
              "appendOnly' = 'false",
              "columnMapping.mode' = 'name",
              "enableDeletionVectors' = 'true")) {
        String table = "decoded" + property.length();
        session.sql(
            "CREATE TABLE %s USING delta TBLPROPERTIES ('delta.%s') AS SELECT id, -id x FROM range(700)"
                .formatted(table, property));
        session.sql("DELETE FROM %s WHERE %s".formatted(table, DELETED));
        stock
            .range(700)
            .where("NOT " + DELETED)
            .selectExpr("id", "-id x")
            .createOrReplaceTempView(table);

        QueryAssert result = assertLikeStock(total + table).runsAsPrefixScan();

        assertThat(result.metric(Metric.DECODED_ROWS))
            .as(property)
            .isEqualTo(property.contains("Deletion") ? 0 : 600);
      }
    } finally {
      Decoder.useOnCpu(null);
    }
  }

  @Test
  void iceberg() throws TimeoutException {
    extend(ICEBERG, false);

    readsAndWrites("ice.", "iceberg", "'write.delete.mode' = 'merge-on-read'", "BatchScan");
  }

  /** The property makes a DELETE mark rows, which the reader must then hide from us. */
  private void readsAndWrites(String catalog, String format, String property, String scan)
      throws TimeoutException {
    String rows = folder.resolve(format + "-rows").toString();
    stock.sql(RandomTable.query(600, 2, 1)).drop("i8", "i16").write().parquet(rows);
    session.read().parquet(rows).createOrReplaceTempView("original");
    String source = catalog + "events";
    String sink = catalog + "totals";
    session.sql(
        "CREATE TABLE %s USING %s TBLPROPERTIES (%s) AS SELECT * FROM original"
            .formatted(source, format, property));
    view("source", "SELECT * FROM " + source);
    stock.read().parquet(rows).createOrReplaceTempView("source");

    QueryAssert whole = assertLikeStock(TOTALS).runsAsPrefixScan();
    SparkPlan input = whole.operators(PrefixScanExec.class).get(0).child();
    assertThat(input.nodeName()).as(whole.plan()).startsWith(scan);
    assertThat(input.supportsColumnar()).isTrue();

    session.sql("DELETE FROM %s WHERE %s".formatted(source, DELETED));
    view("source", "SELECT * FROM " + source);
    stock.read().parquet(rows).where("NOT " + DELETED).createOrReplaceTempView("source");
    set(Setting.PIECE_BYTES, "40k");
    assertLikeStock(TOTALS).runsAsPrefixScan().splitsKeys();

    write("CREATE TABLE %s USING %s PARTITIONED BY (bool) AS %s".formatted(sink, format, TOTALS));
    assertHolds("SELECT * FROM " + sink, TOTALS);

    write(
        "MERGE INTO %s t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET total = -s.id"
            .formatted(sink, LATEST));
    assertHolds(
        "SELECT id, total FROM " + sink,
        "SELECT id, coalesce(-s.id, total) FROM (%s) t LEFT JOIN (%s) s USING (id)"
            .formatted(TOTALS, LATEST));
  }

  private void assertHolds(String table, String oracle) {
    List<Row> rows = session.sql(table).collectAsList();
    RowMatcher.assertSame(rows, onStock(oracle), table);
  }

  /** A command runs queries of its own. Each window in them must be ours. */
  private void write(String command) throws TimeoutException {
    List<SparkPlan> operators = new CopyOnWriteArrayList<>();
    session.sparkContext().listenerBus().waitUntilEmpty();
    QueryExecutionListener listener =
        new QueryExecutionListener() {
          @Override
          public void onSuccess(String action, QueryExecution query, long nanoseconds) {
            Plans.operators(query.executedPlan()).forEach(operators::add);
          }

          @Override
          public void onFailure(String action, QueryExecution query, Exception failure) {}
        };
    session.listenerManager().register(listener);
    session.sql(command);
    session.sparkContext().listenerBus().waitUntilEmpty();
    session.listenerManager().unregister(listener);

    assertThat(operators)
        .as(command)
        .anyMatch(PrefixScanExec.class::isInstance)
        .noneMatch(WindowExec.class::isInstance);
  }
}
