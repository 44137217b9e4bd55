package io.gpuscan.sql;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.lit;

import io.gpuscan.sql.internal.ReportRequest;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * The SQL functions as DataFrame methods, for Java and Scala. The session needs {@code
 * spark.sql.extensions=io.gpuscan.spark.GpuScanExtensions}.
 *
 * <pre>{@code
 * WindowSpec byDate = Window.partitionBy("origin").orderBy("date");
 * flights.withColumn("total", gpu_cumsum(col("delay")).over(byDate));
 * }</pre>
 */
public final class GpuFunctions {
  private GpuFunctions() {}

  /** A struct of an executor's version, engine, device and driver, or why it has no GPU. */
  public static Column gpu_info() {
    return call_function("gpu_info");
  }

  /**
   * Describes the windows and as-of joins of a query: which are accelerated, which are left to
   * Spark and why, and how their files are read. After an action on the query, it adds the engine,
   * the rows, the spills and the time. It runs no job. The wording may change between releases.
   *
   * @throws IllegalStateException if the session does not have the extension
   */
  public static String report(Dataset<?> query) {
    StructField[] answer = query.toDF().hint(ReportRequest.HINT).schema().fields();
    if (answer.length != 1 || !answer[0].metadata().contains(ReportRequest.TEXT)) {
      throw new IllegalStateException(
          "report: this Spark session does not have the spark-gpu-scan extension, or spark.sql.optimizer.disableHints is true. Start Spark with --conf spark.sql.extensions=io.gpuscan.spark.GpuScanExtensions, and leave hints on.");
    }
    return answer[0].metadata().getString(ReportRequest.TEXT);
  }

  /** Window function: the running total, as {@code sum} gives it. A boolean is 0 or 1. */
  public static Column gpu_cumsum(Column x) {
    return call_function("gpu_cumsum", x);
  }

  /** Window function: the running product as a double; for booleans, whether all are true. */
  public static Column gpu_cumprod(Column x) {
    return call_function("gpu_cumprod", x);
  }

  /** Window function: the running maximum, as {@code max} gives it. */
  public static Column gpu_cummax(Column x) {
    return call_function("gpu_cummax", x);
  }

  /** Window function: the running minimum, as {@code min} gives it. */
  public static Column gpu_cummin(Column x) {
    return call_function("gpu_cummin", x);
  }

  /** Window function: a running total that starts again after it reaches a threshold. */
  public static Column gpu_resetting_cumsum(Column x, Column threshold) {
    return gpu_resetting_cumsum(x, threshold, false);
  }

  /** The same, or with {@code before} it starts again at a row that would take it over. */
  public static Column gpu_resetting_cumsum(Column x, Column threshold, boolean before) {
    return call_function("gpu_resetting_cumsum", x, threshold, lit(before));
  }

  /** Window function: the median of any frame, as {@code percentile(x, 0.5)} gives it. */
  public static Column gpu_median(Column x) {
    return call_function("gpu_median", x);
  }

  /** Window function: how many different values the frame has, as {@code count(DISTINCT x)}. */
  public static Column gpu_count_distinct(Column x) {
    return call_function("gpu_count_distinct", x);
  }

  /** Window function: ln of the running sum of exp(x), with no overflow or underflow. */
  public static Column gpu_logcumsumexp(Column x) {
    return call_function("gpu_logcumsumexp", x);
  }

  /** Window function: y = a * previous y + b, where the first row gives its b. */
  public static Column gpu_linear_recurrence(Column a, Column b) {
    return call_function("gpu_linear_recurrence", a, b);
  }

  /** Window function: the adjusted exponentially weighted mean, for an alpha in (0, 1]. */
  public static Column gpu_ewma(Column x, double alpha) {
    return gpu_ewma(x, alpha, true);
  }

  /** Window function: pandas' {@code ewm(alpha, adjust, ignore_na=True).mean()}. */
  public static Column gpu_ewma(Column x, double alpha, boolean adjust) {
    return call_function("gpu_ewma", x, lit(alpha), lit(adjust));
  }

  /** Window function: the exponentially weighted mean. */
  public static Column gpu_ewma(Column x, Decay decay) {
    return call_function("gpu_ewma", decay.between(List.of(x)));
  }

  /** Window function: the exponentially weighted sum. */
  public static Column gpu_ewm_sum(Column x, Decay decay) {
    return call_function("gpu_ewm_sum", decay.between(List.of(x)));
  }

  /** Window function: the exponentially weighted variance, corrected for a small sample. */
  public static Column gpu_ewm_var(Column x, Decay decay) {
    return gpu_ewm_var(x, decay, false);
  }

  /** The same, or with {@code bias} not corrected. */
  public static Column gpu_ewm_var(Column x, Decay decay, boolean bias) {
    return call_function("gpu_ewm_var", decay.between(List.of(x), lit(bias)));
  }

  /**
   * Window function: the exponentially weighted standard deviation, corrected for a small sample.
   */
  public static Column gpu_ewm_std(Column x, Decay decay) {
    return gpu_ewm_std(x, decay, false);
  }

  /** The same, or with {@code bias} not corrected. */
  public static Column gpu_ewm_std(Column x, Decay decay, boolean bias) {
    return call_function("gpu_ewm_std", decay.between(List.of(x), lit(bias)));
  }

  /** Window function: the exponentially weighted covariance, corrected for a small sample. */
  public static Column gpu_ewm_cov(Column x, Column y, Decay decay) {
    return gpu_ewm_cov(x, y, decay, false);
  }

  /** The same, or with {@code bias} not corrected. */
  public static Column gpu_ewm_cov(Column x, Column y, Decay decay, boolean bias) {
    return call_function("gpu_ewm_cov", decay.between(List.of(x, y), lit(bias)));
  }

  /** Window function: the exponentially weighted correlation. */
  public static Column gpu_ewm_corr(Column x, Column y, Decay decay) {
    return call_function("gpu_ewm_corr", decay.between(List.of(x, y)));
  }

  /** Window function: y = least(greatest(previous y + x, low), high), from 0. NULL is no bound. */
  public static Column gpu_clamped_cumsum(Column x, Column low, Column high) {
    return call_function("gpu_clamped_cumsum", x, low, high);
  }

  /** The same, from the initial value of the first row that has an x. */
  public static Column gpu_clamped_cumsum(Column x, Column low, Column high, Column initial) {
    return call_function("gpu_clamped_cumsum", x, low, high, initial);
  }

  /** Window function: x from n rows earlier in the key, or NULL. n may vary by row. */
  public static Column gpu_lag(Column x, Column n) {
    return call_function("gpu_lag", x, n);
  }

  /** The same, with a default where the key has no such row. */
  public static Column gpu_lag(Column x, Column n, Column defaultValue) {
    return call_function("gpu_lag", x, n, defaultValue);
  }

  /** Window function: the latest value that is not NULL. */
  public static Column gpu_ffill(Column x) {
    return call_function("gpu_ffill", x);
  }

  /** The running totals along an array's innermost axis. */
  public static Column gpu_array_cumsum(Column a) {
    return call_function("gpu_array_cumsum", a);
  }

  /** The running totals along an axis of an array, where -1 is the innermost. */
  public static Column gpu_array_cumsum(Column a, boolean reverse, boolean exclusive, int axis) {
    return call_function("gpu_array_cumsum", a, lit(reverse), lit(exclusive), lit(axis));
  }

  /** The running products along an array's innermost axis. */
  public static Column gpu_array_cumprod(Column a) {
    return call_function("gpu_array_cumprod", a);
  }

  /** The running products along an axis of an array, where -1 is the innermost. */
  public static Column gpu_array_cumprod(Column a, boolean reverse, boolean exclusive, int axis) {
    return call_function("gpu_array_cumprod", a, lit(reverse), lit(exclusive), lit(axis));
  }

  /** The running maxima along an array's innermost axis. */
  public static Column gpu_array_cummax(Column a) {
    return call_function("gpu_array_cummax", a);
  }

  /** The running maxima along an axis of an array, where -1 is the innermost. */
  public static Column gpu_array_cummax(Column a, boolean reverse, boolean exclusive, int axis) {
    return call_function("gpu_array_cummax", a, lit(reverse), lit(exclusive), lit(axis));
  }

  /** The running minima along an array's innermost axis. */
  public static Column gpu_array_cummin(Column a) {
    return call_function("gpu_array_cummin", a);
  }

  /** The running minima along an axis of an array, where -1 is the innermost. */
  public static Column gpu_array_cummin(Column a, boolean reverse, boolean exclusive, int axis) {
    return call_function("gpu_array_cummin", a, lit(reverse), lit(exclusive), lit(axis));
  }

  /** The running log-sum-exp along an array's innermost axis. */
  public static Column gpu_array_logcumsumexp(Column a) {
    return call_function("gpu_array_logcumsumexp", a);
  }

  /** The running log-sum-exp along an axis of an array, where -1 is the innermost. */
  public static Column gpu_array_logcumsumexp(
      Column a, boolean reverse, boolean exclusive, int axis) {
    return call_function("gpu_array_logcumsumexp", a, lit(reverse), lit(exclusive), lit(axis));
  }

  /** The elements, or whole rows, of an array at indices that start at 0. */
  public static Column gpu_gather(Column src, Column indices) {
    return call_function("gpu_gather", src, indices);
  }

  /** The base with the updates, or one value, written at the indices. The last duplicate wins. */
  public static Column gpu_scatter(Column base, Column indices, Column updates) {
    return call_function("gpu_scatter", base, indices, updates);
  }

  /** The base combined with the updates by "none", "add", "prod", "min" or "max". */
  public static Column gpu_scatter(Column base, Column indices, Column updates, String reduce) {
    return call_function("gpu_scatter", base, indices, updates, lit(reduce));
  }

  /** The base with the elements of src, in their order, where the mask is true. */
  public static Column gpu_masked_scatter(Column base, Column mask, Column src) {
    return call_function("gpu_masked_scatter", base, mask, src);
  }

  /** {@code out[i] = mask[i] ? src[offsets[i]] : base[i]}. */
  public static Column gpu_masked_scatter(Column base, Column mask, Column src, Column offsets) {
    return call_function("gpu_masked_scatter", base, mask, src, offsets);
  }

  /** The first position, from 0, at which one value or each of an array keeps an array sorted. */
  public static Column gpu_searchsorted(Column sorted, Column values) {
    return call_function("gpu_searchsorted", sorted, values);
  }

  /** The same, or with {@code right} the last such position. */
  public static Column gpu_searchsorted(Column sorted, Column values, boolean right) {
    return call_function("gpu_searchsorted", sorted, values, lit(right));
  }

  /** X with L X = B, where L is lower triangular with an implied unit diagonal. */
  public static Column gpu_tri_solve(Column l, Column b) {
    return call_function("gpu_tri_solve", l, b);
  }

  /** For each left row, the right row of the same key that is closest in time. */
  public static Dataset<Row> asof_join(Dataset<?> left, Dataset<?> right, AsOf options) {
    return options.join(left, right);
  }

  /** In a join's condition: keeps only the latest right row at or before the left time. */
  public static Column gpu_asof(Column leftTime, Column rightTime) {
    return call_function("gpu_asof", leftTime, rightTime);
  }
}
