package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Strings on their way from a file's vectors to an engine. */
class StringColumnsTest extends EngineSuite {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "parquet, true, false, 1g",
    "parquet, true, true, 256k",
    "parquet, false, false, 256k",
    "parquet, false, true, 1g",
    "orc, true, false, 256k"
  })
  void everyStringArrivesWhole(String format, boolean dictionary, boolean offHeap, String budget) {
    // Each file has its own dictionaries, and one task reads several.
    session
        .sql(
            """
            SELECT id,
              IF(id % 13 = 0, NULL, concat(repeat('prefix/', id % 3 * 6), id * 7 % 40 + id DIV 3000)) k,
              md5(string(id)) uuid,
              IF(id % 5 = 0, NULL, binary(repeat('é', id % 6))) bin,
              IF(id % 2000 = 7, repeat('long', 9000), '') rare,
              string(NULL) nothing
            FROM range(0, 9000, 1, 4)
            """)
        .write()
        .mode("overwrite")
        .option("parquet.enable.dictionary", dictionary)
        .format(format)
        .save(folder.toString());
    session.read().format(format).load(folder.toString()).createOrReplaceTempView("d");
    set("spark.sql.columnVector.offheap.enabled", offHeap);
    set("spark.sql.parquet.columnarReaderBatchSize", 700);
    set(Setting.TASK_BYTES, budget);
    String query = "SELECT *, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY uuid) FROM d";

    assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
  }

  /** Some keys are the prefix alone. The small budget reads parts of spilled payloads. */
  @ParameterizedTest
  @CsvSource({"1, 1g", "8, 64k", "9, 1g", "65, 64k", "300, 1g"})
  void aSharedPrefixIsShuffledOnce(int length, String budget) {
    view(
        "d",
        """
        SELECT id, CASE id % 7 WHEN 0 THEN NULL WHEN 1 THEN '' WHEN 2 THEN p
          ELSE concat(p, id % 50, IF(id % 999 = 3, repeat('tail', 200), '')) END k
        FROM (SELECT id, left(repeat('abc/', 99), #) p FROM range(0, 9000, 1, 2))
        """
            .replace("#", String.valueOf(length)));
    set(Setting.TASK_BYTES, budget);
    String query = "SELECT *, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY id) FROM d";
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
    if (budget.equals("1g")) {
      // Two bytes each for an id, a length and most tails.
      assertThat(result.metric(Metric.SHUFFLE_BYTES)).isLessThan(9000 * 7);
    }
  }

  /** Each column of a batch is copied to the heap. */
  @Test
  void theTextOfABatchIsBoundedHoweverManyColumnsHoldIt() {
    set(Setting.REWRITE_BUILTINS, true);
    view("d", "SELECT id, repeat(md5(string(id)), 32) s FROM range(0, 1000, 1, 1)");
    String query =
        IntStream.rangeClosed(1, 100)
            .mapToObj("lag(s, %d) OVER (ORDER BY id)"::formatted)
            .collect(Collectors.joining(", ", "SELECT ", " FROM d"));
    SparkPlan window =
        Plans.operators(session.sql(query).queryExecution().executedPlan())
            .filter(PrefixScanExec.class::isInstance)
            .findFirst()
            .orElseThrow();

    List<Integer> sizes = window.executeColumnar().toJavaRDD().map(b -> b.numRows()).collect();
    assertThat(sizes.stream().mapToInt(rows -> rows).sum()).isEqualTo(1000);
    // A row has up to 100 KiB of text.
    assertThat(sizes).allMatch(rows -> rows < 100);
  }

  @Test
  void aColumnOfEmptyStringsHasNoText() {
    view("d", "SELECT id, repeat('x', id DIV 1000) k FROM range(0, 900, 1, 2)");
    String query = "SELECT *, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY id) FROM d";

    assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
  }
}
