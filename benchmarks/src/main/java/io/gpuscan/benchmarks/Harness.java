package io.gpuscan.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs the contenders on a query, and checks that their answers agree. */
final class Harness {
  private static final String DUCKDB = "duckdb";

  private final Tables tables;
  private final List<Contender> contenders;
  private final Optional<DuckDb> duckDb;
  private final int reruns;
  private final double slowSeconds;

  /** What takes {@code slowSeconds} runs only once, since warming up is a small part of it. */
  Harness(
      Tables tables,
      List<Contender> contenders,
      Optional<DuckDb> duckDb,
      int reruns,
      double slowSeconds) {
    this.tables = tables;
    this.contenders = contenders;
    this.duckDb = duckDb;
    this.reruns = reruns;
    this.slowSeconds = slowSeconds;
  }

  List<String> columns() {
    List<String> columns = new ArrayList<>(contenders.stream().map(Contender::name).toList());
    duckDb.ifPresent(rival -> columns.add(DUCKDB));
    return columns;
  }

  /** A contender that fails does not cost the figures of the others. */
  Comparison compare(Query query, long rows) {
    Map<String, Supplier<Timing>> runs = new LinkedHashMap<>();
    for (Contender contender : contenders) {
      contender
          .text(query)
          .map(text -> tables.run(query, rows, text, query.summary(), contender))
          .ifPresent(run -> runs.put(contender.name(), () -> checked(contender, query, run)));
    }
    Comparison comparison = new Comparison(new LinkedHashMap<>(), new LinkedHashMap<>());
    takeTurns(runs, reruns, comparison);
    Optional<String> forDuckDb =
        duckDb.flatMap(rival -> DuckDbDialect.of(query, tables.session(query, rows)));
    if (forDuckDb.isPresent()) {
      Supplier<Timing> run = () -> duckDb.get().select(tables.views(query, rows), forDuckDb.get());
      // DuckDB has no code to compile, so a second run is enough.
      takeTurns(Map.of(DUCKDB, run), Math.min(reruns, 1), comparison);
    }

    Map<String, Timing> answering = new LinkedHashMap<>(comparison.timings());
    answering.values().removeIf(timing -> !timing.finished());
    contenders.stream()
        .filter(contender -> contender instanceof Contender.Floor && !query.isFloor())
        .forEach(floor -> answering.remove(floor.name()));
    comparison.failures().putAll(Answers.disagreements(answering));
    return comparison;
  }

  private static Timing checked(Contender contender, Query query, Run run) {
    Timing timing = contender.runner().time(run);
    contender.check(query, timing);
    return timing;
  }

  /** A machine's speed drifts, so only runs that lie close together give a fair ratio. */
  void takeTurns(Map<String, Supplier<Timing>> runs, int moreRounds, Comparison result) {
    Map<String, Timing> best = result.timings();
    for (int round = 0; round <= moreRounds; round++) {
      runs.forEach(
          (name, run) -> {
            Timing before = best.get(name);
            boolean slow =
                before != null && (!before.finished() || before.seconds() >= slowSeconds);
            if (slow || result.failures().containsKey(name)) {
              return;
            }
            try {
              best.merge(
                  name, run.get(), (one, next) -> next.seconds() < one.seconds() ? next : one);
            } catch (Exception failure) {
              best.remove(name);
              result.failures().put(name, failure);
            }
          });
    }
  }
}
