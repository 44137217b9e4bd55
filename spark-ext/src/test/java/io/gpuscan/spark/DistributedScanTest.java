package io.gpuscan.spark;

import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows that one task would otherwise have to take alone. */
class DistributedScanTest extends EngineSuite {
  @BeforeEach
  void useSmallPieces() {
    set(Setting.PIECE_BYTES, "20k");
  }

  @ParameterizedTest
  @FieldSource("io.gpuscan.spark.Sql#FRAMES")
  void everyOperatorSpreadsOverManyPartitionsSomeEmpty(String frame) {
    Sql.registerProduct(session);
    view(
        "d",
        "SELECT * FROM ("
            + RandomTable.query(3000, 12, 3)
            + ") WHERE id DIV 250 NOT IN (0, 4, 5, 11)");
    String query =
        """
        SELECT id, gpu_cumsum(i64) OVER w, gpu_cumsum(d38) OVER w, gpu_cumsum(f64) OVER w, gpu_cumprod(factor) OVER w,
          gpu_cummax(f32) OVER w, gpu_cummin(ts) OVER w, gpu_logcumsumexp(f64) OVER w
        FROM d WINDOW w AS (ORDER BY %s %s)
        """
            .formatted(frame.startsWith("ROWS") ? "code DESC, f64, id" : "i16 NULLS LAST", frame);

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(Sql.builtin(query));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "NULL", "repeat('hot', 5)", "CAST(-1e25 AS DECIMAL(30, 0))", "double('NaN')"})
  void aHotKeyIsFoundAndSplit(String hot) {
    set(Setting.PIECE_BYTES, "60k");
    set("spark.sql.shuffle.partitions", 16);
    String others = hot.startsWith("repeat") ? "string(id % 50)" : "id % 50";
    view(
        "d",
        "SELECT id, IF(id %% 3 > 0, %s, %s) k, id %% 11 x FROM range(0, 4500, 1, 5)"
            .formatted(hot, others));
    String query =
        "SELECT id, gpu_cumsum(x) OVER (%1$s), gpu_cummin(x - id) OVER (%1$s %2$s) FROM d"
            .formatted("PARTITION BY k ORDER BY id DESC", Sql.REVERSE_EXCLUSIVE);

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(Sql.builtin(query));
  }

  @Test
  void evenKeysAreNotSplit() {
    session.conf().unset(Setting.PIECE_BYTES.key());
    set("spark.sql.shuffle.partitions", 16);

    QueryAssert result =
        assertThatQuery(
            "SELECT max(c) FROM (SELECT gpu_cumsum(1) OVER (PARTITION BY id % 1000 ORDER BY id) c FROM range(0, 2000000, 1, 4))");

    assertThat(result.runsAsPrefixScan().column(0)).containsExactly(2000L);
    assertThat(result.metric(Metric.PIECES)).isZero();
  }

  @Test
  void aLargeGlobalWindowSplitsWithNoSetting() {
    session.conf().unset(Setting.PIECE_BYTES.key());
    String query =
        "SELECT count_if(c != id * (id + 1) DIV 2), count(*) FROM (SELECT id, gpu_cumsum(id) OVER (ORDER BY id) c FROM range(0, 2000000, 1, 4))";

    assertThat(assertThatQuery(query).runsAsPrefixScan().splitsKeys().rows())
        .containsExactly(RowFactory.create(0L, 2000000L));
  }

  /** Ties stay in input order, which is the order of id. */
  @ParameterizedTest
  @ValueSource(strings = {"1", "id * 0", "id = 7", "monotonically_increasing_id()"})
  void aConstantOrderSpreadsToo(String order) {
    view("d", "SELECT id, id % 11 x, " + order + " t FROM range(0, 3000, 1, 10)");
    String query =
        "SELECT id, gpu_cumsum(x) OVER (ORDER BY # %s), gpu_cummax(x) OVER (ORDER BY # %s) FROM d"
            .formatted(Sql.FORWARD, Sql.REVERSE);

    QueryAssert result =
        assertThatQuery(query.replace("#", "t"))
            .runsAsPrefixScan()
            .matchesInOrder(Sql.builtin(query.replace("#", "t, id")));

    assertThat(result.metric(Metric.PIECES)).isGreaterThan(5);
  }

  /** Only a sort that the window repeats may be ignored. */
  @ParameterizedTest
  @CsvSource({"1, false", "t DIV 700, false", "t, true"})
  void aFillFollowsTheSortOfItsInputThroughTies(String order, boolean split) {
    view(
        "d", "SELECT 2999 - id t, IF(id % 3 = 0, id * 37 % 101, NULL) x FROM range(0, 3000, 1, 4)");
    String fill = "SELECT t, gpu_ffill(x) OVER (ORDER BY %s " + Sql.FORWARD + ") FROM %s";

    QueryAssert result =
        assertThatQuery(fill.formatted(order, "(SELECT * FROM d ORDER BY t)"))
            .runsAsPrefixScan()
            .matchesInOrder(fill.formatted("t", "d"));

    assertThat(result.metric(Metric.PIECES) > 0).isEqualTo(split);
  }

  @Test
  void tenRerunsGiveTheSameBits() {
    set(Setting.PIECE_BYTES, "500k");
    String query =
        "SELECT bit_xor(xxhash64(id, a, b)) FROM (SELECT id, gpu_cumsum(1 / (id + 1)) OVER w a, gpu_logcumsumexp(sin(id)) OVER w b"
            + " FROM range(0, 60000, 1, 7) WINDOW w AS (ORDER BY hash(id) % 1000 ROWS UNBOUNDED PRECEDING))";

    Set<Row> digests =
        IntStream.range(0, 10)
            .mapToObj(run -> assertThatQuery(query).runsAsPrefixScan().splitsKeys().rows().get(0))
            .collect(Collectors.toSet());

    assertThat(digests).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "coin(id), range(0; 3000; 1; 4), false",
    "rand(), (SELECT /*+ REPARTITION(3) */ * FROM range(3000)), false",
    "rand(), range(0; 3000; 1; 4), true"
  })
  void aKeyIsSplitOnlyIfItsInputCanBeRecomputed(String value, String source, boolean split) {
    session
        .udf()
        .register(
            "coin",
            udf((UDF1<Long, Double>) id -> Math.random(), DataTypes.DoubleType)
                .asNondeterministic());
    view("d", "SELECT id, int(%s * 100) x FROM %s".formatted(value, source.replace(';', ',')));

    QueryAssert result =
        assertThatQuery("SELECT x, gpu_cumsum(x) OVER (ORDER BY id) FROM d").runsAsPrefixScan();

    assertThat(result.metric(Metric.PIECES) > 0).isEqualTo(split);
    assertTotalsAreConsistent(result.rows(), 3000);
  }

  /** Rows of (x, running total), in order. */
  static void assertTotalsAreConsistent(List<Row> rows, int count) {
    assertThat(rows).hasSize(count);
    long total = 0;
    for (Row row : rows) {
      total += row.getInt(0);
      assertThat(row.getLong(1)).isEqualTo(total);
    }
  }
}
