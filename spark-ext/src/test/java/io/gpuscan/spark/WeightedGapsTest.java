package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Weighted moments after gaps that leave the earlier weights too small for a double. {@code
 * DecayedMomentsTest} has the other options, and every grouping.
 */
class WeightedGapsTest extends SeriesSuite {
  /** Each value is so far from the one before that only those two count, whatever they weigh. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ONE_BATCH         | 1  | time => timestamp_seconds(id * 50000), halflife => INTERVAL 10 SECONDS
          SPLIT_AND_SPILLED | 1  | time => (id - 3000) * 3000000000000000, halflife => 1e-9, adjust => false
          ROW_BY_ROW        | 1  | time => id * 1e300, halflife => 1e-300
          ONE_BATCH         | 61 | alpha => 0.999999999, ignore_nulls => false, adjust => false
          SPLIT_AND_SPILLED | 61 | alpha => 0.999999999, ignore_nulls => false
          """)
  void twoValuesKeepTheirVarianceHoweverFarApart(Way way, int every, String options) {
    series(6000, "IF(id % @ = 0, 100 + id DIV @ * 4, NULL) x".replace("@", "" + every));
    String query =
        """
        SELECT id, gpu_ewm_var(x, @) OVER w, gpu_ewm_std(x, @) OVER w, gpu_ewm_cov(x, -2 * x, @) OVER w,
          gpu_ewm_corr(x, -2 * x, @) OVER w, gpu_ewm_var(x, @, bias => true) OVER w, x
        FROM d WINDOW w AS (ORDER BY id)""";

    List<Row> rows = run(way, query.replace("@", options));

    assertThat(rows).hasSize(6000);
    assertThat(rows.subList(0, every)).allMatch(row -> row.isNullAt(1));
    double[] expected = {8, Math.sqrt(8), -16, -1, 0};
    for (Row row : rows.subList(every, rows.size())) {
      for (int i = 0; i < expected.length; i++) {
        if (row.isNullAt(1 + i) || !(Math.abs(row.getDouble(1 + i) - expected[i]) < 1e-12)) {
          assertThat(row.get(1 + i)).as("column %d of %s", 1 + i, row).isEqualTo(expected[i]);
        }
      }
    }
  }
}
