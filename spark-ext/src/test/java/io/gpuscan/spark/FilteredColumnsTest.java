package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.FilterColumnsExec;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Filters, runs of projections and unions on the way to a window, which keep batches as batches.
 */
class FilteredColumnsTest extends EngineSuite {
  private static final int ROWS = 3000;
  private static final AtomicLong CALLS = new AtomicLong();

  /** The files lack the last two columns. */
  private static final String SCHEMA =
      """
      id BIGINT, n BIGINT, s STRING, text STRING, bin BINARY, flag BOOLEAN, i8 TINYINT, i16 SMALLINT,
      i32 INT, f32 FLOAT, f64 DOUBLE, d7 DECIMAL(7, 2), d15 DECIMAL(15, 2), d38 DECIMAL(38, 3),
      ts TIMESTAMP, part INT, label STRING, nested STRUCT<a BIGINT, b STRUCT<c STRING>>,
      list ARRAY<BIGINT>, dict MAP<BIGINT, STRING>, added BIGINT, note STRING
      """;

  @TempDir static Path folder;

  @BeforeEach
  void createTable() {
    set(Setting.REWRITE_BUILTINS, true);
    // A loop that did not compile would still give the right rows.
    set("spark.sql.codegen.fallback", false);
    useAnsi();
    session
        .sql(
            """
            SELECT id, nullif(id * 7 % 11, 3) n, IF(id % 9 = 0, NULL, concat('s', id % 13 + id DIV 700)) s,
              md5(string(id)) text, IF(id % 4 = 0, NULL, binary(string(id))) bin, nullif(id % 3, 2) = 1 flag,
              tinyint(id % 99) i8, smallint(-id) i16, int(id) i32, float(id / 3) f32, id / 7 f64,
              CAST(nullif(id % 50, 7) - 9 AS DECIMAL(7, 2)) d7, CAST(nullif(id % 60, 8) - 9 AS DECIMAL(15, 2)) d15,
              CAST((nullif(id % 70, 9) - 30) * 1234567890123456789012BD AS DECIMAL(38, 3)) d38,
              timestamp_seconds(id) ts, id % 2 part, concat('p', id % 2) label,
              IF(id % 5 = 0, NULL, struct(id % 6 a, struct(string(id) c) b)) nested, array(id, NULL) list, map(id, 'v') dict
            FROM range(0, #, 1, 2)
            """
                .replace("#", String.valueOf(ROWS)))
        .write()
        .mode("ignore")
        .partitionBy("part", "label")
        .parquet(folder.resolve("d").toString());
    session
        .read()
        .schema(SCHEMA)
        .parquet(folder.resolve("d").toString())
        .createOrReplaceTempView("wide");
    session.table("wide").drop("nested", "list", "dict").createOrReplaceTempView("d");
    set("spark.sql.parquet.columnarReaderBatchSize", 300);
  }

  private static String numbered(String input) {
    return "SELECT *, row_number() OVER (PARTITION BY id %% 7 ORDER BY id) r FROM (%s)"
        .formatted(input);
  }

  /** It gives Spark's rows, and no window reads any but batches. */
  private QueryAssert assertKeepsBatches(String query) {
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
    assertThat(
            result.operators(PrefixScanExec.class).stream()
                .flatMap(window -> Plans.operators(window.child())))
        .as(result.plan())
        .allMatch(SparkPlan::supportsColumnar);
    return result;
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.adaptive.enabled, true",
    "spark.sql.adaptive.enabled, false",
    "spark.sql.columnVector.offheap.enabled, true",
    "spark.sql.codegen.factoryMode, NO_CODEGEN",
    "spark.sql.codegen.hugeMethodLimit, 1",
    "spark.gpuscan.memory.taskBytes, 64k"
  })
  void everyTypePassesThroughAFilter(String key, String value) {
    set(key, value);
    QueryAssert result =
        assertKeepsBatches(
            numbered("SELECT *, concat(s, n) e FROM wide WHERE s <> 's5' AND n < 9"));

    assertThat(result.operators(FilterColumnsExec.class))
        .singleElement()
        .matches(filter -> filter.longMetric("numOutputRows").value() == result.rows().size());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, s FROM d WHERE id * 2 < 0",
        "SELECT id, s FROM d WHERE id * 2 >= 0",
        "SELECT id, s FROM d WHERE id % 1000 = 1",
        "SELECT id, nested.b.c FROM wide WHERE nested.a > 2 AND list[0] % 3 = 0",
        "SELECT id FROM d WHERE n > (SELECT avg(n) FROM d)",
        "SELECT id, input_file_name() file FROM d WHERE n > 4",
        "SELECT id, rand(1) a, monotonically_increasing_id() b, spark_partition_id() c FROM d WHERE rand(2) < 0.5",
        "SELECT id, 77 DIV n q FROM d WHERE n <> 0",
        "SELECT id FROM d WHERE n <> 0 AND 77 DIV n > 9",
        "SELECT id, q FROM (SELECT id, 77 DIV n q, rand(1) + n v FROM d) WHERE v >= 1",
        "SELECT id, s, 1 side FROM d WHERE n > 5 UNION ALL SELECT -id - 1, NULL, 0 FROM d"
      })
  void eachExpressionSeesTheRowsThatItDoesInSpark(String input) {
    assertKeepsBatches(numbered(input));
  }

  /**
   * Whole-stage code checks a column for NULL just before it uses it, and other code at the start.
   */
  @Test
  void theConditionsGoInSparksOrder() {
    String query = numbered("SELECT id FROM d WHERE 1 DIV (id % 9) >= 0 AND length(s) > 1");
    set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    assertKeepsBatches(query);

    set("spark.sql.codegen.factoryMode", "FALLBACK");
    assertThatThrownBy(() -> assertThatQuery(query)).hasMessageContaining("DIVIDE_BY_ZERO");
    set(Setting.ENABLED, false);
    assertThatThrownBy(() -> assertThatQuery(query)).hasMessageContaining("DIVIDE_BY_ZERO");
  }

  @Test
  void aUdfIsCalledOnceForEachRowThatReachesIt() {
    set(Setting.PIECE_BYTES, "20k");
    session
        .udf()
        .register(
            "odd",
            (UDF1<Long, Boolean>) id -> CALLS.incrementAndGet() > 0 && id % 2 == 1,
            DataTypes.BooleanType);
    CALLS.set(0);

    QueryAssert result =
        assertThatQuery("SELECT sum(id) OVER (ORDER BY text) FROM d WHERE id % 3 = 0 AND odd(id)");

    assertThat(result.operators(FilterColumnsExec.class)).hasSize(1);
    assertThat(result.rows()).hasSize(ROWS / 6);
    assertThat(CALLS).hasValue(ROWS / 3);
  }

  @Test
  void aWindowsResultsAreFilteredForTheNext() {
    assertKeepsBatches(
        """
        SELECT *, sum(d15) OVER (PARTITION BY s ORDER BY id) b
        FROM (SELECT *, lag(d38) OVER (PARTITION BY s ORDER BY id) a FROM d) WHERE a > 0 OR n = 1
        """);
  }

  @Test
  void aWindowsNestedValuesAreFilteredForTheNext() {
    assertKeepsBatches(
        """
        SELECT *, max(a.b.c) OVER (PARTITION BY s ORDER BY id) b
        FROM (SELECT id, s, list, dict, lag(nested) OVER (PARTITION BY s ORDER BY id) a FROM wide) WHERE a.a > 1
        """);
  }

  @Test
  void aChainOfWindowsNeverMakesRows() {
    String query = "SELECT id, s, n c0 FROM d";
    for (int i = 1; i <= 6; i++) {
      query =
          "SELECT *, coalesce(c%d - lag(c%<d) OVER (PARTITION BY s ORDER BY id), 0) %% 9 c%d FROM (%s)"
              .formatted(i - 1, i, query);
    }
    assertThat(assertKeepsBatches(query).shuffles()).isEqualTo(1);
  }

  @Test
  void longComputedStringsComeAFewAtATime() {
    set("spark.sql.adaptive.enabled", false);
    String query =
        "SELECT id, length(lag(e) OVER (PARTITION BY s ORDER BY id)) FROM (SELECT *, repeat(text, 4000) e FROM d WHERE id < 400)";

    SparkPlan input = assertKeepsBatches(query).operators(PrefixScanExec.class).get(0).child();

    assertThat(input.executeColumnar().toJavaRDD().map(batch -> batch.numRows()).collect())
        .allMatch(rows -> rows < 70);
  }

  @ParameterizedTest
  @CsvSource({"n > 2, 1", "n > 3, 0"})
  void onlyEqualFiltersShareAShuffle(String other, int shared) {
    String window = "SELECT id, sum(n) OVER (PARTITION BY s ORDER BY id) FROM d WHERE ";
    QueryAssert result = assertKeepsBatches(window + "n > 2 UNION ALL " + window + other);

    assertThat(result.metric(Metric.SHARED_SHUFFLES)).isEqualTo(shared);
  }

  @Test
  void aPreviewIsNotCountedInTheFiltersRows() {
    set(Setting.PIECE_BYTES, "20k");
    set("spark.sql.shuffle.partitions", 32);
    QueryAssert result =
        assertKeepsBatches("SELECT id, sum(n) OVER (ORDER BY hash(id), id) FROM d WHERE s <> 's5'");

    assertThat(result.splitsKeys().metric(Metric.REPACKED_ROWS)).isZero();
    assertThat(result.operators(FilterColumnsExec.class).get(0).longMetric("numOutputRows").value())
        .isEqualTo(result.rows().size());
  }

  @Test
  void aComputedStructIsLeftToSpark() {
    String query = numbered("SELECT id, struct(n, s) e FROM d WHERE n > 2");
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);

    assertThat(result.operators(FilterExec.class)).hasSize(1);
  }
}
