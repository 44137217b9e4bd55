package io.gpuscan.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Draws a window over {@link RandomTable}, with calls of every function over every kind of frame.
 */
final class RandomWindow {
  private static final List<String> DIRECTIONS =
      List.of("ASC", "DESC", "ASC NULLS LAST", "DESC NULLS FIRST");

  /** Order keys that take a RANGE offset, with some offsets for each. */
  private static final Map<String, List<String>> OFFSETS =
      new TreeMap<>(
          Map.of(
              "i8", List.of("0", "3", "50"),
              "i64", List.of("1", "9000000000", "700000000000"),
              "f32", List.of("0.25", "1.1"),
              "odd", List.of("0", "1.5", "4"),
              "d7", List.of("0.01", "0.555", "3"),
              "d38", List.of("1", "1e28"),
              "day", List.of("2", "INTERVAL 9 DAYS", "INTERVAL 1 MONTH"),
              "ts", List.of("INTERVAL 23 HOURS", "INTERVAL 3 DAYS", "INTERVAL 1 MONTH"),
              "ntz", List.of("INTERVAL 2 SECONDS", "INTERVAL 1 DAY")));

  private final Random random;
  private final boolean ties;
  private final String rangeKey;
  private final String window;

  /** With ties, only calls are drawn whose results do not depend on how those are ordered. */
  RandomWindow(Random random) {
    this.random = random;
    ties = random.nextBoolean();
    rangeKey = ties && random.nextInt(4) > 0 ? pick(List.copyOf(OFFSETS.keySet())) : null;
    String partition =
        pick(
            List.of(
                "",
                "",
                "PARTITION BY bool",
                "PARTITION BY " + keys(1 + random.nextInt(2), List.of(""))));
    String order =
        rangeKey != null
            ? rangeKey + " " + pick(DIRECTIONS)
            : keys(1 + random.nextInt(2), DIRECTIONS);
    window = partition + " ORDER BY " + order + (ties ? "" : ", id " + pick(DIRECTIONS));
  }

  String query(int calls) {
    return Stream.generate(this::call)
        .limit(calls)
        .collect(
            Collectors.joining(
                ", ", "SELECT id, %s, ".formatted(pick(RandomTable.KEYS)), " FROM d"));
  }

  private String call() {
    String any = pick(RandomTable.KEYS);
    String nulls = pick(List.of("", " IGNORE NULLS"));
    if (random.nextInt(4) == 0) {
      return holisticCall(any);
    }
    return switch (random.nextInt(ties ? 6 : 15)) {
      case 0 -> over(pick(List.of("rank()", "dense_rank()", "percent_rank()", "cume_dist()")), "");
      case 1 ->
          over(
              pick(List.of("sum", "gpu_cumsum")) + "(" + pick(RandomTable.SUMMABLE) + ")", frame());
      // Among ties, which of 0.0 and -0.0 comes first is not defined.
      case 2 ->
          over(
              pick(List.of("max(", "min(", "gpu_cummax("))
                  + (ties && any.startsWith("odd") ? "text" : any)
                  + ")",
              frame());
      case 3 ->
          over(
              pick(
                  List.of(
                      "count(" + any + ")",
                      "count(*)",
                      "count_if(bool)",
                      "bool_and(bool)",
                      "bool_or(bool)",
                      "bit_and(i8)",
                      "bit_or(i16)",
                      "bit_xor(wide)")),
              frame());
      case 4 ->
          over(
              pick(
                  List.of(
                      "avg(i32)",
                      "avg(d18)",
                      "avg(odd)",
                      "gpu_cumprod(factor)",
                      "gpu_logcumsumexp(f32)")),
              frame());
      // The offset keeps a covariance away from zero, where its relative error has no bound.
      case 5 ->
          pick(
              List.of(
                  over("stddev(f64)", frame()),
                  over("var_pop(odd)", frame()),
                  over("covar_pop(f32, i8)", frame()) + " + 1e3"));
      case 6 -> over(pick(List.of("row_number()", "ntile(7)", "ntile(5000)")), "");
      case 7 ->
          over(
              "%s(%s, %d%s)%s"
                  .formatted(
                      pick(List.of("lag", "lead")),
                      any,
                      pick(List.of(0, 1, 1, -2, 17, 400)),
                      pick(List.of("", ", " + any)),
                      nulls),
              "");
      case 8 -> over(pick(List.of("first", "last")) + "(" + any + ")" + nulls, frame());
      case 9 -> over("nth_value(%s, %d)%s".formatted(any, pick(List.of(1, 2, 30)), nulls), frame());
      case 10 -> over(pick(List.of("max_by", "min_by")) + "(array(id), " + any + ")", frame());
      default -> seriesCall(any);
    };
  }

  /** Where a frame has both zeros, a percentile may give either, so zero is added to it. */
  private String holisticCall(String any) {
    String number = pick(RandomTable.SUMMABLE);
    // Whether a set of floating-point values is accelerated depends on the version of Spark.
    String element = any.matches("odd.*|f.*") ? "text" : any;
    return switch (random.nextInt(ties ? 6 : 7)) {
      case 0 ->
          over(
                  "percentile(%s, %s)".formatted(number, pick(List.of("0", "0.1", "0.5", "1"))),
                  frame())
              + " + 0";
      case 1 -> over("gpu_median(" + number + ")", frame()) + " + 0";
      case 2 -> over("gpu_count_distinct(" + any + ")", frame());
      case 3 -> "size(" + over("collect_set(" + element + ")", frame()) + ")";
      case 4 -> "xxhash64(sort_array(" + over("collect_set(" + element + ")", frame()) + "))";
      case 5 ->
          over(
                  pick(
                      List.of(
                          "skewness(odd)",
                          "kurtosis(f64)",
                          "regr_slope(f32, i8)",
                          "regr_intercept(f32, i8)")),
                  frame())
              + " + 1e4";
      default -> "xxhash64(" + over("collect_list(" + any + ")", frame()) + ")";
    };
  }

  /** Spark lacks nearly all of these, so their oracle is their row-by-row form. */
  private String seriesCall(String any) {
    return switch (random.nextInt(5)) {
      case 4 ->
          over(
              "gpu_resetting_cumsum(%s, %s, %s)"
                  .formatted(
                      pick(List.of("i8", "i64", "f64", "odd", "d7")),
                      pick(List.of("70", "i16", "d7")),
                      random.nextBoolean()),
              forwardFrame());
      case 0 ->
          over(
              "gpu_lag(%s, %s%s)"
                  .formatted(
                      any,
                      pick(List.of("i8", "i32", "wide", "id % 5")),
                      pick(List.of("", ", " + any))),
              "");
      case 1 ->
          over(
              "gpu_clamped_cumsum(%s, %s)"
                  .formatted(
                      pick(List.of("i8", "i64", "f64", "odd", "d7", "d38")),
                      pick(List.of("-50, 70", "NULL, i16, i8", "-abs(d7), NULL"))),
              forwardFrame());
      case 2 ->
          over(
                  "%s, %s, adjust => %s, ignore_nulls => %s)"
                      .formatted(
                          pick(
                              List.of(
                                  "gpu_ewma(odd",
                                  "gpu_ewm_sum(f32",
                                  "gpu_ewm_var(f64",
                                  "gpu_ewm_std(d7",
                                  "gpu_ewm_cov(f32, i8")),
                          pick(List.of("span => 30", "com => 2, min_periods => 3")),
                          random.nextBoolean(),
                          random.nextBoolean()),
                  forwardFrame())
              + " + 1e3";
      default ->
          over(
              pick(
                  List.of(
                      "gpu_ewma(factor * factor, 0.2)",
                      "gpu_linear_recurrence(0.5, abs(f32))",
                      "gpu_ffill(text)")),
              forwardFrame());
    };
  }

  private String forwardFrame() {
    return pick(
        List.of(
            Sql.FORWARD,
            Sql.FORWARD_EXCLUSIVE,
            Sql.FORWARD_TIES,
            "ROWS BETWEEN 40 PRECEDING AND 2 FOLLOWING"));
  }

  private String over(String call, String frame) {
    return "%s OVER (%s %s)".formatted(call, window, frame);
  }

  private String frame() {
    boolean rows = !ties && random.nextInt(5) > 0;
    List<String> offsets =
        rows
            ? List.of("1", "2", "15", "16", "40", "300", "1100")
            : rangeKey == null ? List.of() : OFFSETS.get(rangeKey);
    // Every bound, in order.
    List<String> bounds = new ArrayList<>(List.of("CURRENT ROW"));
    String family = offsets.isEmpty() ? "" : pick(offsets);
    for (String offset : rows ? offsets : offsets.stream().filter(family::equals).toList()) {
      bounds.add(0, offset + " PRECEDING");
      bounds.add(offset + " FOLLOWING");
    }
    int lower = random.nextInt(bounds.size());
    int upper = random.nextInt(bounds.size());
    return "%s BETWEEN %s AND %s"
        .formatted(
            rows ? "ROWS" : "RANGE",
            random.nextInt(4) == 0 ? "UNBOUNDED PRECEDING" : bounds.get(Math.min(lower, upper)),
            random.nextInt(4) == 0 ? "UNBOUNDED FOLLOWING" : bounds.get(Math.max(lower, upper)));
  }

  private String keys(int count, List<String> suffixes) {
    return Stream.generate(() -> pick(RandomTable.KEYS) + " " + pick(suffixes))
        .limit(count)
        .collect(Collectors.joining(", "));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
