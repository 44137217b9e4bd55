package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.config.Setting;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One way to run queries on Spark, and one column of the report. */
sealed interface Contender {
  String name();

  Runner runner();

  /** What it runs for the query, if it takes part. */
  Optional<String> text(Query query);

  Map<String, String> settings(long rows);

  /** Fails if the run did not do its work where the contender's name says. */
  default void check(Query query, Timing timing) {}

  /** The same Spark with the extension off, which only reads the query's columns. */
  record Floor(Runner runner, boolean comet) implements Contender {
    static final String NAME = "floor";

    @Override
    public String name() {
      return comet ? "comet floor" : NAME;
    }

    @Override
    public Optional<String> text(Query query) {
      return Optional.of(query.floor());
    }

    @Override
    public Map<String, String> settings(long rows) {
      return Map.of(Setting.ENABLED.key(), "false", CometSource.ENABLED, String.valueOf(comet));
    }
  }

  /** The extension, on one of its engines. */
  record Engine(String name, Runner runner, String engine, boolean comet) implements Contender {
    Engine(Runner runner, String engine) {
      this(engine, runner, engine, false);
    }

    @Override
    public Optional<String> text(Query query) {
      return query.isFloor() ? Optional.empty() : Optional.of(query.ours());
    }

    @Override
    public Map<String, String> settings(long rows) {
      return Map.of(Setting.ENGINE.key(), engine, CometSource.ENABLED, String.valueOf(comet));
    }

    @Override
    public void check(Query query, Timing timing) {
      timing.requireEngine(query, engine);
    }
  }

  /** An engine that leaves every file to Spark's reader, on the queries that are named. */
  record OnSparksReader(Runner runner, String engine, Set<String> queries) implements Contender {
    @Override
    public String name() {
      return engine + ", Spark's reader";
    }

    @Override
    public Optional<String> text(Query query) {
      return query.isFloor() || !queries.contains(query.name())
          ? Optional.empty()
          : Optional.of(query.ours());
    }

    @Override
    public Map<String, String> settings(long rows) {
      return Map.of(Setting.ENGINE.key(), engine, Setting.GPU_READER.key(), "false");
    }

    @Override
    public void check(Query query, Timing timing) {
      timing.requireEngine(query, engine);
    }
  }

  /** Spark's own window operator, on the queries that are named. */
  record Stock(Runner runner, Set<String> queries) implements Contender {
    @Override
    public String name() {
      return "stock";
    }

    @Override
    public Optional<String> text(Query query) {
      return query.stock().filter(text -> queries.contains(query.name()) && !query.isFloor());
    }

    @Override
    public Map<String, String> settings(long rows) {
      Map<String, String> tuned = new HashMap<>(Map.of(Setting.ENABLED.key(), "false"));
      // Merging shuffle partitions slows Spark's window on a large table, and speeds it on a small.
      tuned.put("spark.sql.adaptive.coalescePartitions.enabled", String.valueOf(rows < 1_000_000));
      return tuned;
    }
  }

  /** RAPIDS with the extension off. It runs the floors too, since it has a reader of its own. */
  record RapidsAlone(Runner runner, Rapids rapids, Set<String> skipped) implements Contender {
    @Override
    public String name() {
      return "rapids";
    }

    @Override
    public Optional<String> text(Query query) {
      return query.stock().filter(text -> !skipped.contains(query.name()));
    }

    @Override
    public Map<String, String> settings(long rows) {
      return Map.of(
          Setting.ENABLED.key(), "false", Rapids.PARTITIONS, rapids.partitionsWhenAlone());
    }

    @Override
    public void check(Query query, Timing timing) {
      rapids.requireGpuOperators(timing);
    }
  }

  /** RAPIDS and the extension in one session, on the queries that are named. */
  record Pair(Runner runner, Rapids rapids, String engine, Set<String> queries)
      implements Contender {
    @Override
    public String name() {
      return "rapids + " + engine;
    }

    @Override
    public Optional<String> text(Query query) {
      return query.isFloor() || !queries.contains(query.name())
          ? Optional.empty()
          : Optional.of(query.ours());
    }

    @Override
    public Map<String, String> settings(long rows) {
      return Map.of(Setting.ENGINE.key(), engine);
    }

    @Override
    public void check(Query query, Timing timing) {
      rapids.requireGpuOperators(timing);
      timing.requireEngine(query, engine);
    }
  }
}
