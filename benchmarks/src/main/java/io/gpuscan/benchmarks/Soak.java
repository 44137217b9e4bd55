package io.gpuscan.benchmarks;

import io.gpuscan.shell.EmbeddedSpark;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Looks for faults that come and go, such as a race in a kernel. */
@Command(
    name = "benchmarks/soak",
    description = "Repeats queries in turn, and fails unless each run gives the CPU engine's rows.")
public final class Soak implements Callable<Integer> {
  @Parameters(
      paramLabel = "QUERY",
      description =
          "Queries of the groups workload, jobs, rolling and holistic, or those groups (workload jobs).")
  private List<String> names = List.of("workload", "jobs");

  @Option(names = "--rows", description = "The size of the tables (100000000; 30000000 for jobs).")
  private Optional<Long> rows = Optional.empty();

  @Option(names = "--runs", description = "Runs of each query (3).")
  private int runs = 3;

  @Option(names = "--engine", description = "One of gpu, cpu and auto (gpu).")
  private String engine = "gpu";

  @Option(names = "--tasks", description = "Tasks at once (16).")
  private int tasks = 16;

  @Option(names = "--seconds", description = "Starts no more runs after this long (no limit).")
  private double seconds = Double.POSITIVE_INFINITY;

  @Mixin private SharedOptions options;

  private Soak() {}

  public static void main(String[] arguments) {
    System.exit(SharedOptions.execute(new Soak(), arguments));
  }

  @Override
  public Integer call() throws IOException {
    List<Query> queries = Catalogue.find(names).stream().filter(q -> !q.isFloor()).toList();
    if (runs < 1 || queries.isEmpty() || queries.stream().anyMatch(q -> q.rows().isEmpty())) {
      throw new IllegalArgumentException(
          "It needs at least one run, of window queries from workload, jobs, rolling and holistic.");
    }
    options.settings.putIfAbsent("spark.master", "local[" + tasks + "]");
    SparkSession spark = EmbeddedSpark.start("soak", options.settings);
    try (Tables tables = new Tables(spark, options.data)) {
      return soak(queries, new Checksums(tables, new SparkRunner(spark, options.timeoutSeconds)));
    } finally {
      spark.stop();
    }
  }

  private int soak(List<Query> queries, Checksums checksums) {
    long start = System.nanoTime();
    long planned = (long) runs * queries.size();
    long done = 0;
    do {
      Query query = queries.get((int) (done % queries.size()));
      String title = "%s, run %d".formatted(query.name(), done / queries.size() + 1);
      try {
        double taken = checksums.check(query, rows.orElse(query.usualRows()), engine);
        System.out.printf("%s: %.2f s%n", title, taken);
      } catch (Exception failure) {
        System.out.println(title + " FAILED: " + failure.getMessage());
        failure.printStackTrace();
        return 1;
      }
    } while (++done < planned && (System.nanoTime() - start) / 1e9 < seconds);
    System.out.printf(
        "%d of %d runs passed on the %s engine.%s%n",
        done, planned, engine, done < planned ? " There was no time for the rest." : "");
    return 0;
  }
}
