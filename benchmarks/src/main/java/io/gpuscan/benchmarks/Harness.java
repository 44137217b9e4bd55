package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.config.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Runs the contenders on a query, and fails unless their answers agree. */
final class Harness {
  static final String FLOOR = "floor";
  static final String COMET_FLOOR = "comet floor";
  static final String STOCK = "stock";
  static final String DUCKDB = "duckdb";

  /** One run of something this slow is measure enough: warming up is a small part of it. */
  private static final double SLOW_SECONDS = 12;

  private static final Map<String, String> OFF = Map.of(Setting.ENABLED.key(), "false");

  private static final Map<String, String> ONLY_COMET =
      Map.of(Setting.ENABLED.key(), "false", CometSource.ENABLED, "true");

  private final Tables tables;
  private final SparkRunner runner;
  private final List<String> engines;
  private final Optional<DuckDb> duckDb;
  private final boolean comet;
  private final int reruns;

  Harness(
      Tables tables,
      SparkRunner runner,
      List<String> engines,
      Optional<DuckDb> duckDb,
      boolean comet,
      int reruns) {
    this.tables = tables;
    this.runner = runner;
    this.engines = engines;
    this.duckDb = duckDb;
    this.comet = comet;
    this.reruns = reruns;
  }

  /** Runs the query once on each engine, and its floor, so that the JVM compiles their code. */
  void warmUp(Query query, long rows) {
    onSpark(query, rows, query.floor(), OFF).get();
    engines.forEach(engine -> onSpark(query, rows, query.ours(), on(engine)).get());
  }

  /** The timings by contender. */
  Map<String, Timing> compare(Query query, long rows, boolean withStock) {
    Map<String, Supplier<Timing>> contenders = new LinkedHashMap<>();
    contenders.put(FLOOR, onSpark(query, rows, query.floor(), OFF));
    if (comet) {
      contenders.put(COMET_FLOOR, onSpark(query, rows, query.floor(), ONLY_COMET));
    }
    for (String engine : query.isFloor() ? List.<String>of() : engines) {
      Supplier<Timing> run = onSpark(query, rows, query.ours(), on(engine));
      contenders.put(engine, () -> run.get().requireEngine(engine));
    }
    if (withStock && query.stock().isPresent() && !query.isFloor()) {
      // Merging shuffle partitions slows Spark's window on a large table, and speeds it on a small.
      Map<String, String> tuned = new HashMap<>(OFF);
      tuned.put("spark.sql.adaptive.coalescePartitions.enabled", String.valueOf(rows < 1_000_000));
      contenders.put(STOCK, onSpark(query, rows, query.stock().get(), tuned));
    }
    Map<String, Timing> timings = bestInTurns(contenders, reruns);
    if (duckDb.isPresent() && query.rows().isPresent()) {
      Path table = tables.files(query.source(), rows);
      Supplier<Timing> run = () -> duckDb.get().select(query.source().view(), table, query.ours());
      // DuckDB has no code to compile, so a second run is enough.
      timings.putAll(bestInTurns(Map.of(DUCKDB, run), Math.min(reruns, 1)));
    }

    Map<String, List<Object>> answers = new LinkedHashMap<>();
    timings.forEach((name, timing) -> timing.answer().ifPresent(row -> answers.put(name, row)));
    if (!query.isFloor()) {
      answers.keySet().removeAll(List.of(FLOOR, COMET_FLOOR));
    }
    Answers.requireAgreement(answers);
    return timings;
  }

  private Map<String, String> on(String engine) {
    return Map.of(Setting.ENGINE.key(), engine, CometSource.ENABLED, String.valueOf(comet));
  }

  private Supplier<Timing> onSpark(
      Query query, long rows, String text, Map<String, String> settings) {
    SparkSession session = tables.session(query, rows, settings);
    return () -> {
      SparkSession.setActiveSession(session);
      return query.writes()
          ? runner.write(session, text, tables.output())
          : runner.select(session, text);
    };
  }

  /** A machine's speed drifts, so only runs that lie close together give a fair ratio. */
  static Map<String, Timing> bestInTurns(Map<String, Supplier<Timing>> contenders, int reruns) {
    Map<String, Timing> best = new LinkedHashMap<>();
    for (int round = 0; round <= reruns; round++) {
      contenders.forEach(
          (name, run) -> {
            Timing before = best.get(name);
            if (before == null || (before.finished() && before.seconds() < SLOW_SECONDS)) {
              best.merge(
                  name, run.get(), (one, next) -> next.seconds() < one.seconds() ? next : one);
            }
          });
    }
    return best;
  }
}
