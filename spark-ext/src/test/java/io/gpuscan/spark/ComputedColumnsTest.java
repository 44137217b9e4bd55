package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.ProjectColumnsExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Expressions between a scan of files and a window, which are computed on the scan's batches. */
class ComputedColumnsTest extends EngineSuite {
  private static final int ROWS = 6000;
  private static final String STRINGS_AND_DECIMALS =
      "upper(s) a, binary(s) b, -big * n c, CAST(n AS DECIMAL(5, 1)) e, CAST(-id AS DECIMAL(15, 2)) f, string(NULL) g, 'x' h";

  private static final AtomicLong CALLS = new AtomicLong();

  @TempDir static Path folder;

  @BeforeEach
  void createTable() {
    set(Setting.REWRITE_BUILTINS, true);
    // A loop that did not compile would still give the right rows.
    set("spark.sql.codegen.fallback", false);
    session
        .sql(
            """
            SELECT id, nullif(id * 7 % 11, 3) n, IF(id % 9 = 0, NULL, concat('é%s"', id % 13)) s,
              CAST(id / 7 AS DECIMAL(30, 3)) big, hash(id) t, id % 2 part
            FROM range(0, #, 1, 2)
            """
                .replace("#", String.valueOf(ROWS)))
        .write()
        .mode("ignore")
        .partitionBy("part")
        .parquet(folder.resolve("d").toString());
    session.read().parquet(folder.resolve("d").toString()).createOrReplaceTempView("d");
  }

  @Test
  void expressionsRunInOneLoop() {
    session.udf().register("twice", (UDF1<Long, Long>) id -> 2 * id, DataTypes.LongType);
    assertComputes("n % 4 a, id > n b, tinyint(n) c, smallint(n) e, float(n / 3) f", true);
    assertComputes("sqrt(n) + 1 a, sqrt(n) * 2 b, n" + " * n % 5".repeat(20) + " c", true);
    assertComputes(STRINGS_AND_DECIMALS, true);
    assertComputes("length(s) a, s RLIKE '%s\"1.' b, double(big) c, twice(id) e", true);
    assertComputes("date_add(DATE '2020-02-27', int(n)) a, timestamp_seconds(id) b", true);
    assertComputes(
        "CASE WHEN n > 5 THEN part WHEN s > 'a' THEN (SELECT max(t) FROM d) END a", true);
  }

  @Test
  void theyRunRowByRowWhereSparksWould() {
    set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    assertComputes(
        "n % 4 a, id > n b, tinyint(n) c, smallint(n) e, float(n / 3) f, int(n) g, n / 3 h", false);
    assertComputes(STRINGS_AND_DECIMALS, false);
  }

  private void assertComputes(String columns, boolean inOneLoop) {
    String query =
        "SELECT *, row_number() OVER (PARTITION BY a ORDER BY id) FROM (SELECT id, %s FROM d)"
            .formatted(columns);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
    assertThat(result.operators(ProjectColumnsExec.class))
        .as(columns)
        .singleElement()
        .matches(projection -> projection.isFused() == inOneLoop);
  }

  @Test
  void anErrorIsSparks() {
    set("spark.sql.ansi.enabled", true);
    assertThatThrownBy(() -> assertThatQuery("SELECT sum(id DIV n) OVER (PARTITION BY s) FROM d"))
        .hasMessageContaining("DIVIDE_BY_ZERO");
  }

  /** Cuts from the right keys need no second shuffle. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"t | false", "t % 100000 - part | false", "n, t DESC | false", "part, id | true"})
  void aPreviewSeesTheKeys(String order, boolean misleads) {
    set(Setting.PIECE_BYTES, "64k");
    set("spark.sql.shuffle.partitions", misleads ? 2 : 64);
    String query = "SELECT *, sum(n) OVER (ORDER BY " + order + ") FROM d";
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);
    assertThat(result.metric(Metric.REPACKED_ROWS) > ROWS / 2).isEqualTo(misleads);
  }

  /** A preview of files can skip a UDF that is not in the keys. Any other rules it out. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hash(id) t, counted(id) x FROM d | true
          counted(hash(id)) t, id x FROM d | false
          hash(id) t, counted(id) x FROM range(0, 6000, 1, 2) | false
          hash(reflect('#', 'counted', id)) t, id x FROM d | false
          hash(base64(string(id))) t, 1 + 0 * id x FROM d | true
          """)
  void aPreviewNeverCallsAUsersCode(String input, boolean previewed) {
    set(Setting.PIECE_BYTES, "40k");
    set("spark.sql.shuffle.partitions", 64);
    session
        .udf()
        .register(
            "counted",
            (UDF1<Number, Long>) id -> Counted.counted(id.longValue()),
            DataTypes.LongType);
    CALLS.set(0);

    QueryAssert result =
        assertThatQuery(
                "SELECT t, sum(x) OVER (ORDER BY t) FROM (SELECT %s)"
                    .formatted(input.replace("#", Counted.class.getName())))
            .runsAsPrefixScan();

    assertThat(CALLS).hasValue(input.contains("counted") ? ROWS : 0);
    assertThat(result.metric(Metric.PIECES) > 1 && result.metric(Metric.REPACKED_ROWS) < ROWS / 2)
        .isEqualTo(previewed);
  }

  /** SQL can call only a public class. */
  public static final class Counted {
    private Counted() {}

    public static long counted(long id) {
      CALLS.incrementAndGet();
      return id;
    }
  }
}
