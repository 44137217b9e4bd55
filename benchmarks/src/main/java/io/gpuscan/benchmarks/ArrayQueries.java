package io.gpuscan.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The array benchmarks. A table's size counts the FLOAT elements of its arrays, not its rows. */
final class ArrayQueries {
  private static final String UNIT = "float(pmod(xxhash64(%s), 16777216) / 16777216)";

  private static final Query.Source VECTORS =
      source(
          "vectors",
          256,
          each(256, "i", UNIT.formatted("id, i"))
              + " a, "
              + each(256, "i", "pmod(hash(i, id), 256)")
              + " ix");

  /** Each token stands for the 64 elements that it looks up. */
  private static final Query.Source TOKENS =
      source("tokens", 16 * 64, each(16, "i", "pmod(hash(i, id), 10000)") + " ix");

  private static final String EMBEDDINGS =
      "(SELECT transform(sequence(id, 9999), i -> array_repeat(float(i), 64)) FROM range(1))";

  private ArrayQueries() {}

  static List<Query> all() {
    String sums =
        "aggregate(a, CAST(array() AS ARRAY<FLOAT>), (s, x) -> array_append(s, coalesce(try_element_at(s, -1), 0F) + x))";
    return List.of(
        vectors("array-cumsum", "gpu_array_cumsum(a)", Optional.of(sums), Map.of()),
        indexed("array-gather", "gpu_gather(a, ix)", Optional.of("transform(ix, i -> a[i])")),
        indexed("array-nested", "gpu_gather(gpu_array_cumsum(a), ix)", Optional.empty()),
        indexed("array-scatter", "gpu_scatter(a, ix, a, 'add')", Optional.empty()),
        logSumExp("array-logsumexp", 4096),
        logSumExp("array-logsumexp-256", 256),
        logSumExp("array-logsumexp-128", 128),
        logSumExp("array-logsumexp-32", 32),
        new Query(
            "array-embedding",
            TOKENS,
            lookup("ix"),
            Optional.of(lookup("transform(ix, i -> e[i])")),
            lookup("gpu_gather(e, ix)"),
            Map.of(),
            false),
        solve("array-solve", 64),
        solve("array-solve-128", 128),
        solve("array-solve-256", 256));
  }

  /** Square systems, with as many right-hand sides as equations. */
  private static Query solve(String name, int size) {
    String lower = matrix(size, "float(" + UNIT.formatted("id, i, j") + " / " + size + ")");
    String columns = lower + " l, " + matrix(size, UNIT.formatted("j, i, id")) + " b";
    return new Query(
        name,
        source("systems-" + size, 2 * size * size, columns),
        total("l[0][0] + b[0][0]"),
        Optional.empty(),
        total("gpu_tri_solve(l, b)[int(id % " + size + ")][int(id % 61)]"),
        Map.of(),
        false);
  }

  /** The size of the reader's batches shows from where a launch on the GPU pays. */
  private static Query logSumExp(String name, int batchRows) {
    return vectors(
        name,
        "gpu_array_logcumsumexp(a)",
        Optional.empty(),
        Map.of("spark.sql.parquet.columnarReaderBatchSize", String.valueOf(batchRows)));
  }

  private static Query vectors(
      String name, String ours, Optional<String> stock, Map<String, String> settings) {
    return new Query(
        name,
        VECTORS,
        sampled("a"),
        stock.map(ArrayQueries::sampled),
        sampled(ours),
        settings,
        false);
  }

  private static Query indexed(String name, String ours, Optional<String> stock) {
    return new Query(
        name,
        VECTORS,
        sampled("ix[0] + a"),
        stock.map(ArrayQueries::sampled),
        sampled(ours),
        Map.of(),
        false);
  }

  /** Takes one element of each result, at a position that varies. */
  private static String sampled(String array) {
    return total(array + "[int(id % 256)]");
  }

  /** Reads all of each result, which could otherwise stay a list of references into the table. */
  private static String lookup(String rows) {
    return "SELECT sum(c) FROM (SELECT hash(%s) c FROM (SELECT *, %s e FROM d))"
        .formatted(rows, EMBEDDINGS);
  }

  private static String total(String element) {
    return "SELECT float(sum(%s)) FROM d".formatted(element);
  }

  private static Query.Source source(String name, int elementsPerRow, String columns) {
    return new Query.Source(
        name,
        size ->
            "SELECT id, %s FROM range(0, %d, 1, 32)"
                .formatted(columns, Math.max(1, size / elementsPerRow)));
  }

  private static String matrix(int size, String element) {
    return each(size, "i", each(size, "j", element));
  }

  private static String each(int count, String position, String element) {
    return "transform(sequence(0, %d), %s -> %s)".formatted(count - 1, position, element);
  }
}
