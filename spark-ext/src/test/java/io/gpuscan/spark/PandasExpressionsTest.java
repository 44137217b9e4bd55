package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuscan.spark.internal.config.Setting;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.EWM;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullIndex;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasKurtosis;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasProduct;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasSkewness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The expressions that only the pandas API on Spark builds, against stock Spark. */
class PandasExpressionsTest extends EngineSuite {
  @BeforeEach
  void registerExpressions() {
    register("ewm_gaps", x -> new EWM(x, 0.2, false));
    register("ewm_no_gaps", x -> new EWM(x, 0.2, true));
    register("nulls_in_a_row", NullIndex::new);
    register("prod", x -> new PandasProduct(x, true));
    register("strict_prod", x -> new PandasProduct(x, false));
    register("skew", PandasSkewness::new);
    register("kurt", PandasKurtosis::new);
    view("d", RandomTable.query(3000, 3, 3));
    set(Setting.REWRITE_BUILTINS, true);
  }

  private void register(String name, UnaryOperator<Expression> function) {
    session
        .sessionState()
        .functionRegistry()
        .createOrReplaceTempFunction(
            name, arguments -> function.apply(arguments.head()), "scala_udf");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARTITION BY day, bool", ""})
  void givesWhatSparkGives(String partition) {
    set("spark.sql.ansi.enabled", false);
    set(Setting.PIECE_BYTES, "200k");
    String calls =
        Stream.of(
                "ewm_gaps(abs(i8 + 0))",
                "ewm_no_gaps(abs(f32))",
                "ewm_gaps(abs(odd))",
                "ewm_no_gaps(IF(id % 50 = 49, odd, 1))",
                "ewm_gaps(IF(id % 1000 < 3, id, NULL))",
                "nulls_in_a_row(IF(id % 70 < 50, text, NULL))",
                "prod(factor)",
                "prod(odd)",
                "strict_prod(factor)",
                "prod(bigint(i8 | 1))",
                "strict_prod(bigint(i32))",
                "1e3 + skew(f64)",
                "1e3 + kurt(f64)")
            .collect(Collectors.joining(" OVER w, ", "", " OVER w"));
    String query =
        "SELECT id, %s FROM d WINDOW w AS (%s ORDER BY id %s)"
            .formatted(calls, partition, Sql.FORWARD);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
    if (partition.isEmpty()) {
      result.splitsKeys();
    }
  }

  @Test
  void aProductOfIntegersOverflowsAsSparksDoes() {
    useAnsi();
    String query = "SELECT prod(id) OVER (ORDER BY id %s) FROM range(%d, 30)";
    String fromZero = query.formatted(Sql.FORWARD, 0);
    assertThatQuery(fromZero).runsAsPrefixScan().matches(fromZero);
    Throwable ours = catchThrowable(() -> assertThatQuery(query.formatted(Sql.FORWARD, 1)));
    set(Setting.ENABLED, false);
    Throwable stock = catchThrowable(() -> assertThatQuery(query.formatted(Sql.FORWARD, 1)));
    assertThat(conditionOf(ours)).isEqualTo(conditionOf(stock));
  }
}
