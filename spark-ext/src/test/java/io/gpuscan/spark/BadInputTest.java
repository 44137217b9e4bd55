package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuscan.arrow.GpuUnavailableException;
import io.gpuscan.arrow.TestEngine;
import io.gpuscan.arrow.internal.runtime.CudaEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad calls and bad settings fail with a message that names the cause and the fix. */
class BadInputTest extends SparkSuite {
  private static final String QUERY =
      "SELECT gpu_cumsum(id) OVER (ORDER BY id) FROM range(0, 3, 1, 2)";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu_cumsum(id)                                    | gpu_cumsum: this is a window function and needs an OVER clause
          id, gpu_cummax(id)                                | gpu_cummax: this is a window function and needs an OVER clause
          (SELECT gpu_ffill(id) FROM range(2))              | gpu_ffill: this is a window function
          sum(gpu_cumprod(id)) OVER (ORDER BY 1)            | gpu_cumprod: this is a window function
          gpu_cumsum(id) OVER ()                            | gpu_cumsum: the window has no order. Add ORDER BY
          gpu_logcumsumexp(id) OVER (PARTITION BY id)       | gpu_logcumsumexp: the window has no order
          gpu_cumsum() OVER (ORDER BY id)                   | gpu_cumsum: the argument x is missing. Call it as gpu_cumsum(x)
          gpu_cummin(id, id) OVER (ORDER BY id)             | gpu_cummin: got 2 arguments. Call it as gpu_cummin(x)
          gpu_cumsum(y => id) OVER (ORDER BY id)            | gpu_cumsum: there is no argument named y
          gpu_cumsum(array(id)) OVER (ORDER BY id)          | gpu_cumsum: x must be a number, but has type ARRAY<BIGINT>. Cast it
          gpu_cumprod(current_date()) OVER (ORDER BY id)    | gpu_cumprod: x must be a number, but has type DATE
          gpu_cummax(map(id, id)) OVER (ORDER BY id)        | gpu_cummax: x must be of a type that has an order
          gpu_ewma(id, 0) OVER (ORDER BY id)                | gpu_ewma: alpha must be a constant above 0 and at most 1, but is 0
          gpu_ewma(id, 1.5) OVER (ORDER BY id)              | alpha must be a constant above 0 and at most 1, but is 1.5
          gpu_ewma(id, id) OVER (ORDER BY id)               | alpha must be a constant
          gpu_ewma(id, NULL) OVER (ORDER BY id)             | alpha must be a constant
          gpu_ewma(id, double("NaN")) OVER (ORDER BY id)    | alpha must be a constant
          gpu_ewma(id, 0.5, 1) OVER (ORDER BY id)           | gpu_ewma: adjust must be true or false
          gpu_ewma(id, 0.5) OVER (ORDER BY id #)            | use ORDER BY ... DESC
          gpu_lag(id, 1) OVER (ORDER BY id #)               | gpu_lag: this function reads the whole key, so it takes no frame
          gpu_lag(id, 1)                                    | gpu_lag: this is a window function
          gpu_clamped_cumsum(id, 0, 1) OVER (ORDER BY id #) | gpu_clamped_cumsum: the result depends on order
          gpu_ffill(id) OVER (ORDER BY id #)                | gpu_ffill: the result depends on order
          gpu_linear_recurrence(1, id) OVER (ORDER BY id #) | use ORDER BY ... DESC
          """)
  void aBadCallIsAnAnalysisError(String call, String message) {
    assertThatThrownBy(
            () -> session.sql("SELECT " + call.replace("#", Sql.REVERSE) + " FROM range(3)"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu_ewma(id)                                          | or else pass one of span, com and halflife
          gpu_ewma(id, 0.5, span => 3)                          | gpu_ewma: alpha and span each set the decay. Keep only one
          gpu_ewm_var(id, span => 0.5)                          | gpu_ewm_var: span must be a constant of at least 1, but is 0.5
          gpu_ewm_std(id, com => -1)                            | com must be a constant of at least 0
          gpu_ewm_sum(id, halflife => 0)                        | halflife must be a constant above 0
          gpu_ewm_sum(id, halflife => double("Inf"))            | halflife must be a constant above 0
          gpu_ewma(id, 0.5, time => id)                         | time needs halflife
          gpu_ewma(id, halflife => INTERVAL 1 DAY)              | halflife is an interval, which needs time
          gpu_ewma(id, halflife => INTERVAL 1 DAY, time => id)  | halflife must be a constant number above 0 in the units of time
          gpu_ewma(id, halflife => 3, time => now())            | halflife must be a constant day-time interval
          gpu_ewma(id, halflife => INTERVAL 1 YEAR, time => now()) | halflife must be a constant day-time interval
          gpu_ewma(id, halflife => INTERVAL -1 DAY, time => now()) | day-time interval above 0
          gpu_ewma(id, halflife => 3, time => "noon")           | time must be a number, a date or a timestamp, but has type STRING
          gpu_ewma(id, 0.5, min_periods => -1)                  | min_periods must be a constant integer of at least 0
          gpu_ewma(id, 0.5, ignore_nulls => 1)                  | ignore_nulls must be true or false
          gpu_ewm_cov(id, array(id), 0.5)                       | gpu_ewm_cov: y must be a number
          gpu_clamped_cumsum(id, 0)                             | the argument high is missing
          gpu_clamped_cumsum(id, now(), 1)                      | low must be a number, but has type TIMESTAMP
          gpu_clamped_cumsum(INTERVAL 1 DAY, NULL, 1)           | high must be an interval of the same kind as x
          gpu_lag(id, 1) FILTER (WHERE id > 0)                  | filter
          gpu_lag(id, 1.5)                                      | gpu_lag: n must be an integer
          gpu_lag(id, 1, array(1))                              | default must be of a type that can be cast to BIGINT
          """)
  void aBadArgumentIsNamed(String call, String message) {
    aBadCallIsAnAnalysisError(call + " OVER (ORDER BY id)", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ENGINE     | tpu   | spark.gpuscan.engine must be auto, gpu or cpu, but is 'tpu'
          ENABLED    | maybe | spark.gpuscan.enabled must be true or false, but is 'maybe'
          TASK_BYTES | lots  | spark.gpuscan.memory.taskBytes must be a size such as 256m
          TASK_BYTES | 1k    | of at least 65536 bytes, but is '1k'
          """)
  void aBadSettingIsRefusedByName(Setting setting, String value, String message) {
    session.sql("SET " + setting.key() + "=" + value);

    assertThatThrownBy(() -> assertThatQuery(QUERY)).hasMessageContaining(message);
  }

  /** With a condition, Spark 4 raises the error itself, and not a failed job around it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu_clamped_cumsum(id, 2, 1) OVER (ORDER BY id)             | low above high     | USER_RAISED_EXCEPTION
          gpu_ewma(id, halflife => 1, time => -id) OVER (ORDER BY id) | time goes backward | USER_RAISED_EXCEPTION
          gpu_resetting_cumsum(~shiftleft(1L, 63), NULL) OVER (ORDER BY id) | overflows    | ARITHMETIC_OVERFLOW
          gpu_scatter(array(id), array(0), array(1, 2))               | must be equal      | USER_RAISED_EXCEPTION
          """)
  void badDataIsRaisedAsSparksOwnErrorsAre(String call, String message, String condition) {
    useAnsi();
    for (boolean enabled : List.of(true, false)) {
      set(Setting.ENABLED, enabled);
      assertThatThrownBy(() -> assertThatQuery("SELECT " + call + " FROM range(0, 3, 1, 1)"))
          .hasMessageContaining(message)
          .matches(failure -> conditionOf(failure).equals(condition), condition)
          .matches(failure -> isSpark3() || failure instanceof RuntimeException, "not wrapped");
    }
  }

  @Test
  void withoutAGpuOnlyTheGpuEngineFails() {
    String problem = session.sql("SELECT gpu_info().problem").first().getString(0);
    assumeTrue(problem != null, "This machine has a GPU.");
    set(Setting.MIN_GPU_ROWS, 1);

    assertThat(assertThatQuery(QUERY).metric(Metric.CPU_ROWS)).isEqualTo(3);
    set(Setting.ENGINE, "gpu");
    assertThatThrownBy(() -> assertThatQuery(QUERY))
        .hasMessageContaining("spark.gpuscan.engine is gpu, but there is no usable GPU: " + problem)
        .hasMessageContaining("Set it to auto or cpu");
  }

  @Test
  void aDeviceThatIsNotThereIsNamed() {
    TestEngine.GPU.get();

    assertThatThrownBy(() -> CudaEngine.get(99))
        .isInstanceOf(GpuUnavailableException.class)
        .hasMessageContaining("there is no device 99");
  }
}
