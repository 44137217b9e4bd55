package io.gpuscan.benchmarks;

import io.gpuscan.spark.internal.config.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.StringSubstitutor;

/**
 * The queries of jobs.tsv, on a table of events with strings, decimals, timestamps and NULLs.
 *
 * <p>No two events have the same time, and no two rates. So no result depends on the order of ties,
 * and every contender must give the same rows.
 */
final class Jobs {
  private static final long USUAL_EVENTS = 30_000_000;
  private static final int DAYS = 90;
  private static final long SPAN_MICROS = DAYS * 86_400_000_000L;

  private static final Map<String, String> TEXTS = Texts.read("jobs.tsv");
  private static final Map<String, String> TABLES = Texts.read("job-tables.tsv");
  private static final Query.Source EVENTS = source("events");
  private static final Query.Source RATES = source("rates");

  private static final Set<String> WIDE = Set.of("wide-floor", "dedup", "history", "ledger");
  private static final Set<String> WRITING = Set.of("write-floor", "history-write");

  /**
   * The join has no form in stock Spark, so the other contenders run the union that it replaces.
   */
  private static final Map<String, String> STOCK_FORMS =
      Map.of("as-of-join", "as-of", "as-of-broadcast", "as-of");

  private Jobs() {}

  /** The jobs, and their floors. */
  static List<Query> all() {
    return TEXTS.keySet().stream().map(Jobs::query).toList();
  }

  private static Query query(String name) {
    String text = TEXTS.get(name);
    boolean writes = WRITING.contains(name);
    String floor = writes ? "write-floor" : WIDE.contains(name) ? "wide-floor" : "narrow-floor";
    Map<String, String> settings = new HashMap<>(Tables.TIMESTAMPS);
    settings.put(Setting.REWRITE_BUILTINS.key(), "true");
    return new Query(
        name,
        text.contains(" rates") ? List.of(EVENTS, RATES) : List.of(EVENTS),
        TEXTS.get(floor),
        Optional.of(TEXTS.get(STOCK_FORMS.getOrDefault(name, name))),
        text,
        settings,
        writes,
        Summary.EACH_COLUMN,
        Optional.of(text));
  }

  private static Query.Source source(String name) {
    return new Query.Source(
        name,
        name,
        USUAL_EVENTS,
        events -> StringSubstitutor.replace(TABLES.get(name), scale(Math.max(1, events))));
  }

  /** The days, and the rows of an account or a merchant, are the same at any size. */
  private static Map<String, Long> scale(long events) {
    long rates = Math.max(1, events / 10);
    return Map.ofEntries(
        Map.entry("events", events),
        Map.entry("rates", rates),
        Map.entry("accounts", Math.max(1, events / 60)),
        Map.entry("merchants", Math.max(1, events / 1500)),
        Map.entry("eventsPerDay", events / DAYS + 1),
        Map.entry("eventMicros", SPAN_MICROS / events),
        Map.entry("rateMicros", SPAN_MICROS / rates));
  }
}
