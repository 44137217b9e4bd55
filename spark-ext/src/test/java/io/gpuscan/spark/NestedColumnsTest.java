package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Structs, arrays and maps leave a window in column batches, with NULLs at every level. */
class NestedColumnsTest extends EngineSuite {
  private static final String WINDOW = " WINDOW w AS (PARTITION BY k ORDER BY id)";

  /** Each {@code ?n(x)} is x, or NULL on every nth row. */
  private static final String TABLE =
      """
      SELECT id, id % 7 k,
        ?2(struct(?3(id % 2 = 0) b, ?5(tinyint(id % 99)) i8, ?7(smallint(id)) i16, ?3(int(id)) i32, ?5(float(id / 3)) f,
          ?7(id / 7) d, ?3(cast(id / 8 AS DECIMAL(9, 3))) d9, ?5(cast(-id * 1e20BD AS DECIMAL(38, 2))) d38,
          ?7(repeat('é', int(id % 9))) text, ?3(binary(string(id))) bin, ?5(timestamp_seconds(id)) ts,
          ?7(struct(?3(array(?5(id), 1L)) list, ?5(date_add(DATE'2026-01-01', int(id))) day)) deep)) s,
        ?11(transform(slice(sequence(1, 70), 1, int(id % 71)), i -> IF((i + id) % 6 = 0, NULL, smallint(i)))) shorts,
        ?3(array(?2(struct(?5(string(id)) name, array(?7(id > 9), true) flags)), NULL)) structs,
        ?5(array(?2(array(?3(cast(id AS DECIMAL(20, 1))), 2)), array(), ?7(array(cast(NULL AS DECIMAL(20, 1)))))) grid,
        ?7(map(string(id), ?2(map(int(id), ?3(struct(?5(float(id)) f)))), 'none', map())) maps
      FROM range(0, 700, 1, 2)
      """
          .replaceAll("\\?(\\d+)\\(", "IF(id % $1 = 1, NULL, ");

  private static final String PICKS =
      "SELECT *, lag(s) OVER w a, last(structs, true) OVER w b, lead(maps, 2) OVER w c, lag(shorts, 1, array(7S)) OVER w e FROM d"
          + WINDOW;

  @TempDir Path folder;

  @BeforeEach
  void createTable() {
    set(Setting.REWRITE_BUILTINS, true);
    set("spark.sql.inMemoryColumnarStorage.batchSize", 64);
    view("d", TABLE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void passThroughAndArePicked(boolean wholeStage) {
    set("spark.sql.codegen.wholeStage", wholeStage);
    set("spark.sql.codegen.factoryMode", wholeStage ? "FALLBACK" : "NO_CODEGEN");
    inBatches(PICKS);
  }

  @Test
  void expressionsReadThemInPlace() {
    inBatches(
        """
        SELECT id, a.deep.list[0], a.text, hash(a, grid), to_json(b), array_distinct(shorts), sort_array(structs),
          flatten(grid), maps[string(id)][int(id)].f, map_values(c), string(s), a = s, size(e), array_max(structs.name)
        FROM (%s)
        """
            .formatted(PICKS));
  }

  @Test
  void comeFromParquetAndPassThroughStackedWindows() {
    String path = folder.resolve("d").toString();
    session.table("d").write().parquet(path);
    session.read().parquet(path).createOrReplaceTempView("d");
    inBatches(
        "SELECT *, lag(a) OVER (PARTITION BY k ORDER BY -id), first(b) OVER (PARTITION BY id DIV 9 ORDER BY id) FROM (%s)"
            .formatted(PICKS));
  }

  @Test
  void reachAnotherShuffleThroughAFilter() {
    inBatches(
        "SELECT *, lag(s) OVER (PARTITION BY id DIV 9 ORDER BY id) FROM (%s) WHERE a.i32 %% 3 <> 0"
            .formatted(PICKS));
  }

  @Test
  void comeFromAKeyOnDisk() {
    useTinyBudgets();
    inBatches("SELECT *, lag(s) OVER (ORDER BY id), gpu_lag(grid, k) OVER (ORDER BY id) FROM d")
        .spills();
  }

  @Test
  void canBeCached() {
    Dataset<Row> cached = session.sql(PICKS).cache();
    List<Row> rows = cached.collectAsList();
    cached.unpersist(true);
    RowMatcher.assertSame(rows, inBatches(PICKS).rows(), "the cached rows");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"make_interval(0, int(id))", "array(NULL)", "struct(parse_json(string(id)) v)"})
  void otherTypesLeaveAsRows(String value) {
    assumeSparkKnows(value);
    String query =
        "SELECT id, s, string(x), string(y) FROM (SELECT *, lag(x) OVER w y FROM (SELECT *, %s x FROM d) %s)"
            .formatted(value, WINDOW);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
    assertThat(result.operators(PrefixScanExec.class)).noneMatch(PrefixScanExec::supportsColumnar);
  }

  private QueryAssert inBatches(String query) {
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
    assertThat(result.operators(PrefixScanExec.class)).allMatch(PrefixScanExec::supportsColumnar);
    return result;
  }
}
