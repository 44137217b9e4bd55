package io.gpuscan.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.asof.BroadcastAsOfExec;
import io.gpuscan.sql.AsOf;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An as-of join among other operators, its DataFrame form, and its errors. */
class AsOfPlanTest extends SparkSuite {
  private static final String JOIN = "l LEFT JOIN r ON l.k = r.k AND gpu_asof(l.t, r.t)";

  /** The same rows for these tables, whose right times are 0, 10, 20 and so on in each key. */
  private static final String PLAIN = "l LEFT JOIN r ON l.k = r.k AND l.t div 10 * 10 = r.t";

  private static final String THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";

  @BeforeEach
  void loadTables() {
    set(THRESHOLD, -1);
    view("l", "SELECT id, id % 4 k, id t, string(id) note FROM range(100)");
    view("r", "SELECT id % 3 k, id div 3 * 10 t, nullif(id, 7) v, string(id) note FROM range(30)");
  }

  @Test
  void leftFiltersReachTheScanAndUnusedColumnsAreNotRead(@TempDir Path folder) {
    for (String table : List.of("l", "r")) {
      session.table(table).write().parquet(folder.resolve(table).toString());
      session.read().parquet(folder.resolve(table).toString()).createOrReplaceTempView(table);
    }
    String query = "SELECT l.t, v FROM %s WHERE l.id > 20 AND v %% 2 = 0";

    QueryAssert result = assertThatQuery(query.formatted(JOIN)).runsAsPrefixScan();

    RowMatcher.assertSame(
        result.rows(), session.sql(query.formatted(PLAIN)).collectAsList(), result.plan());
    List<FileSourceScanExec> scans = result.operators(FileSourceScanExec.class);
    assertThat(scans)
        .map(scan -> String.join(" ", scan.requiredSchema().fieldNames()))
        .containsExactly("id k t", "k t v");
    assertThat(scans.get(0).metadata().apply("PushedFilters")).contains("GreaterThan(id,20)");
    assertThat(scans.get(1).dataFilters().toString()).doesNotContain("v#");
    assertThat(result.operators(UnionExec.class))
        .singleElement()
        .matches(UnionExec::supportsColumnar);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM %s WHERE r.t = 20 OR v IS NULL",
        "SELECT * FROM %s WHERE l.k = 1 AND r.k = 1",
        "SELECT l.k, sum(v), count(*) FROM %s GROUP BY l.k",
        "SELECT id, gpu_cumsum(v) OVER (PARTITION BY l.k ORDER BY id) FROM %s",
        "WITH j AS (SELECT id, v FROM %s) SELECT * FROM j a JOIN j b ON a.id = b.v",
        "WITH j AS (SELECT id, v, rand() < 2 u FROM %s) SELECT * FROM j a JOIN j b ON a.id = b.v",
        "SELECT id FROM range(50) o WHERE EXISTS (SELECT 1 FROM %s WHERE v = o.id)",
        "SELECT (SELECT max(v) FROM %s)",
        "SELECT id, v FROM %1$s UNION ALL SELECT v, id FROM %1$s",
        "SELECT id, v FROM %s ORDER BY v DESC, id LIMIT 5",
        "SELECT count(*) FROM %s"
      })
  void itComposesAsAJoinDoes(String query) {
    List<Row> shuffled = session.sql(query.formatted(JOIN)).collectAsList();
    set(THRESHOLD, "10m");
    List<Row> expected = session.sql(query.formatted(PLAIN)).collectAsList();

    assertThat(expected).isNotEmpty();
    RowMatcher.assertSame(shuffled, expected, query);
    RowMatcher.assertSame(session.sql(query.formatted(JOIN)).collectAsList(), expected, query);
  }

  @ParameterizedTest
  @CsvSource({
    "10m, '', true",
    "100, '', false",
    "-1, /*+ BROADCAST(r) */, true",
    "10m, /*+ MERGE(r) */, false"
  })
  void theSizeOrAHintChoosesThePlan(String threshold, String hint, boolean broadcasts) {
    set(THRESHOLD, threshold);

    QueryAssert result = assertThatQuery("SELECT " + hint + " * FROM " + JOIN);

    assertThat(result.operators(BroadcastAsOfExec.class)).hasSize(broadcasts ? 1 : 0);
    assertThat(result.shuffles()).isEqualTo(broadcasts ? 0 : 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBroadcastFollowsShufflesOfBothSides(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    view("l", "SELECT DISTINCT * FROM range(100), LATERAL (SELECT id % 4 k, id t)");
    view("r", "SELECT id % 3 k, id div 3 * 10 t, max(id) v FROM range(30) GROUP BY ALL");
    String query = "SELECT /*+ BROADCAST(r) */ l.k, sum(v) FROM %s GROUP BY l.k";

    QueryAssert result = assertThatQuery(query.formatted(JOIN)).matches(query.formatted(PLAIN));

    assertThat(result.operators(BroadcastAsOfExec.class)).hasSize(1);
  }

  /** Spark relies on the left side's partitions, which a broadcast must therefore keep. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.k, sum(v) FROM %s GROUP BY l.k",
        "SELECT id, sum(v) OVER (PARTITION BY l.k ORDER BY l.t) FROM %s"
      })
  void aBroadcastKeepsThePartitionsOfItsLeftSide(String query) {
    set(THRESHOLD, "10m");
    view("l", "SELECT id, id % 4 k, id t FROM range(100) DISTRIBUTE BY k");

    QueryAssert result =
        assertThatQuery(query.formatted(JOIN)).matchesWithNoMoreShuffles(query.formatted(PLAIN));

    assertThat(result.operators(BroadcastAsOfExec.class)).hasSize(1);
    assertThat(result.shuffles()).isOne();
  }

  @Test
  void aBroadcastsLeftSideStaysInBatchesAndALimitFreesIt(@TempDir Path folder) {
    set(THRESHOLD, "10m");
    session.table("l").coalesce(1).write().parquet(folder.resolve("l").toString());
    session.read().parquet(folder.resolve("l").toString()).createOrReplaceTempView("l");
    String query = "SELECT l.note, v FROM %s WHERE l.id %% 3 = 0 AND v IS NOT NULL LIMIT 5";

    QueryAssert result =
        assertThatQuery(query.formatted(JOIN)).matchesInOrder(query.formatted(PLAIN));

    assertThat(result.operators(BroadcastAsOfExec.class))
        .singleElement()
        .matches(join -> join.supportsColumnar() && join.children().head().supportsColumnar());
  }

  @ParameterizedTest
  @ValueSource(strings = {"BROADCAST", "MERGE"})
  void aLimitSparesTheRestOfTheLeftSide(String hint) {
    useAnsi();
    String query =
        """
        SELECT /*+ %s(r) */ z + 1, t FROM (SELECT id, 5000 div (5000 - id) z FROM range(0, 9000, 1, 1)) l
        LEFT JOIN (SELECT id * 5 t FROM range(8)) r ON gpu_asof(id, t) LIMIT 2""";

    assertThat(assertThatQuery(query.formatted(hint)).rows())
        .containsExactly(RowFactory.create(2L, 0L), RowFactory.create(2L, 0L));
  }

  @Test
  void aQueryThatAsksForFilesIsNeverBroadcast() {
    String query =
        "SELECT /*+ BROADCAST(r) */ l.id, r.id%s FROM range(9) l JOIN range(5) r ON gpu_asof(l.id, r.id)";

    assertThat(assertThatQuery(query.formatted("")).operators(BroadcastAsOfExec.class)).hasSize(1);
    assertThat(
            assertThatQuery(query.formatted(", input_file_name()"))
                .operators(BroadcastAsOfExec.class))
        .isEmpty();
  }

  @Test
  void rowsKeepTheirPlacesWhicheverColumnsAreRead() {
    set(THRESHOLD, "10m");
    Dataset<Row> numbered =
        session.sql("SELECT id, v, monotonically_increasing_id() n FROM " + JOIN);

    List<Row> whole =
        numbered.collectAsList().stream()
            .map(row -> RowFactory.create(row.get(0), row.get(2)))
            .toList();

    assertThat(numbered.select("id", "n").collectAsList()).isEqualTo(whole);
  }

  @Test
  void aResultCanBeJoinedAgainCachedAndWritten(@TempDir Path folder) {
    Dataset<Row> once = AsOf.on("t").by("k").join(session.table("l"), session.table("r")).cache();
    Dataset<Row> twice =
        AsOf.on("t")
            .by("k")
            .allowExactMatches(false)
            .join(once, once)
            .select("id_x", "id_y", "v_x");

    QueryAssert result = new QueryAssert(twice).runsAsPrefixScan();
    twice.write().parquet(folder.resolve("out").toString());

    assertThat(result.operators(InMemoryTableScanExec.class)).hasSize(2);
    String expected = "SELECT id, if(id < 4, NULL, id - 4), v FROM " + PLAIN;
    RowMatcher.assertSame(result.rows(), session.sql(expected).collectAsList(), result.plan());
    assertThat(session.read().parquet(folder.resolve("out").toString()).collectAsList())
        .containsExactlyInAnyOrderElementsOf(result.rows());
    once.unpersist();
  }

  @Test
  void theDataFrameFormNamesItsColumnsAsPandasDoes() {
    Dataset<Row> left = session.table("l").withColumnRenamed("t", "a.`t");
    Dataset<Row> right = session.table("r").withColumnRenamed("k", "key");

    Dataset<Row> joined =
        AsOf.on("a.`t", "T")
            .by(List.of("k"), List.of("key"))
            .direction("forward")
            .tolerance(1)
            .how("inner")
            .suffixes("", "_r")
            .join(left, right);

    assertThat(joined.columns())
        .containsExactly("id", "k", "a.`t", "note", "key", "t", "v", "note_r");
    assertThat(joined.where(col("id").lt(11)).collectAsList())
        .map(Row::toString)
        .containsExactlyInAnyOrder(
            "[0,0,0,0,0,0,0,0]", "[9,1,9,9,1,10,4,4]", "[10,2,10,10,2,10,5,5]");
    assertThat(AsOf.on("t").by("k").join(session.table("l"), session.table("r")).columns())
        .containsExactly("id", "k", "t", "note_x", "v", "note_y");
  }

  @Test
  void theDataFrameFormNamesWhatIsWrong() {
    Dataset<Row> l = session.table("l");
    Dataset<Row> r = session.table("r");

    assertRefused(
        () -> AsOf.on("id").join(l, r),
        "the right side has no column id. Choose one of [k, t, v, note]");
    assertRefused(
        () -> AsOf.on("t").join(l.select("t", "t"), r),
        "the left side has several columns named t");
    assertRefused(() -> AsOf.on("t").suffixes("", "").join(l, r), "two columns named k");
    assertRefused(() -> AsOf.on("t").how("full"), "how must be 'left' or 'inner', but is 'full'");
    assertRefused(() -> AsOf.on("t").by(List.of("k"), List.of()), "equally many");
    assertRefused(
        () -> AsOf.on("t").tolerance(Duration.ofDays(1)).join(l, r),
        "a constant integer for the BIGINT time left.t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      JOIN r ON gpu_asof(l.t, timestamp_seconds(r.t)) | l.t has type BIGINT and timestamp_seconds(r.t) has type TIMESTAMP
      JOIN r ON gpu_asof(l.note, r.note) | l.note has type STRING. Cast it
      JOIN r ON gpu_asof(l.t, r.t, tolerance => -1) | not negative for the BIGINT time l.t, but is -1
      JOIN r ON gpu_asof(l.t, r.t, tolerance => 0.5) | a constant integer
      JOIN r ON gpu_asof(l.t, r.t, tolerance => r.v) | a constant integer
      JOIN r ON gpu_asof(timestamp_seconds(l.t), timestamp_seconds(r.t), tolerance => 5) | a constant interval
      JOIN r ON gpu_asof(l.t, r.t, 'up') | direction must be 'backward', 'forward' or 'nearest', but is 'up'
      JOIN r ON gpu_asof(r.t, l.t) | the time r.t must read only the left side
      FULL JOIN r ON gpu_asof(l.t, r.t) | must be LEFT or INNER, but is FULL OUTER
      JOIN r ON gpu_asof(l.t, r.t) AND (l.k = r.k OR l.k = 0) | reads both sides, and is not an equality
      JOIN r ON gpu_asof(l.t, r.t) AND r.v IN (SELECT 1) | has a subquery
      JOIN r ON gpu_asof(l.t, r.t) OR l.k = r.k | it must stand once in the ON clause
      JOIN r WHERE gpu_asof(l.t, r.t) | it must stand once in the ON clause
      """)
  void badInputIsAnAnalysisError(String join, String message) {
    assertRefused(() -> session.sql("SELECT * FROM l " + join), message);
  }

  @Test
  void aStreamIsRefused() {
    Dataset<Row> stream = session.readStream().format("rate").load();

    assertRefused(() -> AsOf.on("value", "t").join(stream, session.table("r")), "foreachBatch");
  }

  private static void assertRefused(Runnable call, String message) {
    assertThatThrownBy(call::run)
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }
}
