package io.gpuscan.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Runs the queries untimed on small tables, so that each JVM compiles their code. */
final class WarmUp {
  /** Enough rows for the JVM to compile the loops, and few enough to go round many times. */
  private static final long MAX_ROWS = 4_000_000;

  private final Tables tables;
  private final List<Query> queries;
  private final long rows;
  private final double seconds;

  WarmUp(Tables tables, List<Query> queries, long rows, double seconds) {
    this.tables = tables;
    this.queries = queries;
    this.rows = Math.min(rows, MAX_ROWS);
    this.seconds = seconds;
  }

  /** The JVMs warm up at the same time. Afterwards none is still starting, to disturb a timing. */
  void run(List<Contender> contenders) {
    contenders.stream()
        .filter(contender -> !(contender instanceof Contender.Stock))
        .collect(Collectors.groupingBy(Contender::runner))
        .values()
        .stream()
        .map(ofJvm -> CompletableFuture.runAsync(() -> warm(ofJvm), job -> new Thread(job).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private void warm(List<Contender> ofJvm) {
    try {
      ofJvm.get(0).runner().awaitStart();
      double spent = 0;
      for (int i = 0; spent < seconds; i++) {
        Query query = queries.get(i % queries.size());
        query.sources().forEach(source -> tables.files(source, rows));
        long start = System.nanoTime();
        for (Contender contender : ofJvm) {
          contender
              .text(query)
              .map(text -> tables.run(query, rows, text, query.summary(), contender))
              .ifPresent(contender.runner()::time);
        }
        spent += (System.nanoTime() - start) / 1e9;
      }
    } catch (Exception failure) {
      List<String> names = ofJvm.stream().map(Contender::name).toList();
      System.err.println("The warm-up of " + names + " ended: " + failure.getMessage());
    }
  }
}
