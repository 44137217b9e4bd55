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
import java.util.Set;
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
  static void stopSpark() throws IOException {
    tables.close();
    spark.stop();
  }

  @Test
  void theSoakFailsOnRowsThatChange() {
    Checksums checksums = new Checksums(tables, runner);

    assertThat(checksums.check(query(TOTALS.formatted("x"), "x"), ROWS, "cpu")).isPositive();
    assertThatThrownBy(() -> checksums.check(query(TOTALS.formatted("rand()"), "x"), ROWS, "cpu"))
        .hasMessageContaining("the CPU engine's was");
  }

  @Test
  void theBenchmarkFailsOnAnswersThatDiffer() {
    Comparison agreeing = compare(query(TOTALS.formatted("x"), "x"));

    assertThat(agreeing.timings()).containsOnlyKeys("floor", "cpu", "stock");
    assertThat(agreeing.failures()).isEmpty();
    assertThat(compare(query(TOTALS.formatted("x"), "x + 0.001")).failures().get("stock"))
        .hasMessageContaining("the answers differ");
  }

  @Test
  void aQueryThatSparkRanItselfFailsAndTheOtherFiguresStay() {
    Comparison comparison = compare(query("SELECT x c FROM d", "x"));

    assertThat(comparison.failures().get("cpu"))
        .hasMessageContaining("did not run on the cpu engine");
    assertThat(comparison.timings()).containsOnlyKeys("floor", "stock");
  }

  @Test
  void theBenchmarkFailsIfRapidsRanNoOperator() {
    Rapids rapids = new Rapids("absent.jar", Map.of());
    List<Contender> alone = List.of(new Contender.RapidsAlone(runner, rapids, Set.of()));

    assertThat(harness(alone).compare(query("x", "x"), ROWS).failures().get("rapids"))
        .hasMessageContaining("RAPIDS ran none of its operators");
  }

  @Test
  void theBenchmarkFailsIfCometWasAskedForAndDidNotRead() {
    Harness harness = harness(List.of(new Contender.Engine("cpu", runner, "cpu", true)));

    assertThat(harness.compare(query(TOTALS.formatted("x"), "x"), ROWS).failures().get("cpu"))
        .hasMessageContaining("Comet did not read its input");
    assertThatThrownBy(() -> CometSource.configure(new HashMap<>(), 0))
        .hasMessageContaining("dev/offline/pack.py --comet");
  }

  @Test
  void aSlowQueryIsStoppedAndTheNextOneRuns() {
    String endless = "SELECT max(xxhash64(id)) FROM range(1000000000000)";

    assertThat(new SparkRunner(spark, 0.01).time(select(endless)).finished()).isFalse();
    assertThat(runner.time(select("SELECT count(*) FROM range(7)")).answer()).containsExactly(7L);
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
            return new Timing(seconds, List.of(1), List.of(), List.of());
          });
    }
    Map<String, Timing> best = new LinkedHashMap<>();
    harness(List.of()).takeTurns(contenders, 2, new Comparison(best, new HashMap<>()));
    assertThat(ran).containsExactly("floor", "slow", "fast", "floor", "fast", "floor", "fast");
    assertThat(best.values()).extracting(Timing::seconds).containsExactly(0.5, 60.0, 0.5);
  }

  private static Run select(String text) {
    return new Run(text, Summary.NONE, Map.of(), Map.of(), null);
  }

  private static Harness harness(List<Contender> contenders) {
    return new Harness(tables, contenders, Optional.empty(), 0, 12);
  }

  private static Comparison compare(Query query) {
    List<Contender> contenders =
        List.of(
            new Contender.Floor(runner, false),
            new Contender.Engine(runner, "cpu"),
            new Contender.Stock(runner, Set.of(query.name())));
    return harness(contenders).compare(query, ROWS);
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
            false)
        .withRows(rows);
  }
}
