package io.gpuscan.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.shell.EmbeddedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The benchmark and the soak notice what they exist to notice. */
@Timeout(180)
class GuardsTest {
  private static final long ROWS = 500;
  private static final Query.Source SOURCE =
      new Query.Source(
          "ids", rows -> "SELECT id t, double(id) x FROM range(0, " + rows + ", 1, 2)");
  private static final String TOTALS = "SELECT gpu_cumsum(%s) OVER (ORDER BY t) c FROM d";

  private static SparkSession spark;
  private static Tables tables;
  private static SparkRunner runner;

  @BeforeAll
  static void startSpark(@TempDir Path folder) throws IOException {
    spark =
        EmbeddedSpark.start(
            "guards",
            Map.of(
                "spark.master", "local[2]",
                "spark.driver.host", "127.0.0.1",
                "spark.sql.shuffle.partitions", "2"));
    tables = new Tables(spark, Optional.of(folder));
    runner = new SparkRunner(spark, 120);
  }

  @AfterAll
  static void stopSpark() {
    spark.stop();
  }

  @Test
  void theSoakFailsOnRowsThatChange() {
    Checksums checksums = new Checksums(tables, runner, ROWS);

    assertThat(checksums.check(query(TOTALS.formatted("x"), "x"), "cpu")).isPositive();
    assertThatThrownBy(() -> checksums.check(query(TOTALS.formatted("rand()"), "x"), "cpu"))
        .hasMessageContaining("the CPU engine's was");
  }

  @Test
  void theBenchmarkFailsOnAnswersThatDiffer() {
    assertThat(compare(query(TOTALS.formatted("x"), "x")))
        .containsOnlyKeys("floor", "cpu", "stock");
    assertThatThrownBy(() -> compare(query(TOTALS.formatted("x"), "x + 0.001")))
        .hasMessageContaining("the answers differ");
  }

  @Test
  void theBenchmarkFailsOnAQueryThatSparkRanItself() {
    assertThatThrownBy(() -> compare(query("SELECT x c FROM d", "x")))
        .hasMessageContaining("did not run on the cpu engine");
  }

  @Test
  void theBenchmarkFailsIfCometWasAskedForAndDidNotRead() {
    Harness harness = new Harness(tables, runner, List.of("cpu"), Optional.empty(), true, 0);

    assertThatThrownBy(() -> harness.compare(query(TOTALS.formatted("x"), "x"), ROWS, false))
        .hasMessageContaining("Comet did not read its input");
    assertThatThrownBy(() -> CometSource.configure(new HashMap<>(), 0))
        .hasMessageContaining("offline/pack.py --comet");
  }

  @Test
  void aSlowQueryIsStoppedAndTheNextOneRuns() {
    String endless = "SELECT max(xxhash64(id)) FROM range(1000000000000)";

    assertThat(new SparkRunner(spark, 0.01).select(spark, endless).finished()).isFalse();
    assertThat(runner.select(spark, "SELECT count(*) FROM range(7)").answer())
        .contains(List.of(7L));
  }

  @Test
  void contendersTakeTurnsAndASlowOneRunsOnce() {
    List<String> ran = new ArrayList<>();
    Map<String, Supplier<Timing>> contenders = new LinkedHashMap<>();
    for (String name : List.of("floor", "slow", "fast")) {
      contenders.put(
          name,
          () -> {
            ran.add(name);
            double seconds = name.equals("slow") ? 60 : Math.abs(ran.size() - 4.5);
            return new Timing(seconds, Optional.of(List.of()), Map.of(), List.of());
          });
    }
    Map<String, Timing> best = Harness.bestInTurns(contenders, 2);
    assertThat(ran).containsExactly("floor", "slow", "fast", "floor", "fast", "floor", "fast");
    assertThat(best.values()).extracting(Timing::seconds).containsExactly(0.5, 60.0, 0.5);
  }

  private static Map<String, Timing> compare(Query query) {
    return new Harness(tables, runner, List.of("cpu"), Optional.empty(), false, 0)
        .compare(query, ROWS, true);
  }

  private static Query query(String rows, String stockValue) {
    String total = "SELECT sum(c) FROM (%s)";
    return new Query(
        rows,
        SOURCE,
        "SELECT sum(x) FROM d",
        Optional.of(total.formatted(TOTALS.formatted(stockValue).replace("gpu_cum", ""))),
        total.formatted(rows),
        Map.of(),
        false,
        Optional.of(rows));
  }
}
