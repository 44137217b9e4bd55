package io.gpuscan.benchmarks;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds each run of a query to the rows that the CPU engine gave for it, bit for bit. */
final class Checksums {
  private final Tables tables;
  private final Runner runner;
  private final Map<String, List<Object>> expected = new HashMap<>();

  Checksums(Tables tables, Runner runner) {
    this.tables = tables;
    this.runner = runner;
  }

  /** Runs the query, always at one size, and returns the seconds it took. */
  double check(Query query, long rows, String engine) {
    List<Object> wanted =
        expected.computeIfAbsent(query.name(), name -> run(query, rows, "cpu").answer());
    Timing timing = run(query, rows, engine);
    if (!timing.answer().equals(wanted)) {
      throw new IllegalStateException(
          "its checksum is %s, and the CPU engine's was %s".formatted(timing.answer(), wanted));
    }
    return timing.seconds();
  }

  private Timing run(Query query, long rows, String engine) {
    Contender contender = new Contender.Engine(runner, engine);
    Timing timing =
        runner.time(
            tables.run(query, rows, query.rows().orElseThrow(), Summary.CHECKSUM, contender));
    if (!timing.finished()) {
      throw new IllegalStateException(
          "it did not end in %s s on the %s engine".formatted(timing.seconds(), engine));
    }
    return timing.requireEngine(query, engine);
  }
}
