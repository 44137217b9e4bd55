package io.gpuscan.benchmarks;

import java.util.List;
import java.util.Optional;

/** As-of joins of two tables of equal size. No two quotes have the same time. */
final class Joins {
  private static final String TABLE =
      "SELECT int(pmod(xxhash64(id, %1$d), 10000)) symbol, timestamp_micros(id * 1000 + pmod(xxhash64(%1$d, id), 1000)) t, rand(%1$d) %2$s FROM range(0, %3$d, 1, 32)";
  private static final List<Query.Source> SOURCES =
      List.of(
          new Query.Source("trades", "trades", rows -> TABLE.formatted(1, "price", rows)),
          new Query.Source("quotes", "quotes", rows -> TABLE.formatted(2, "bid", rows)));
  private static final String BOTH_SIDES =
      "SELECT symbol, t, price, NULL bid, 1 side FROM trades UNION ALL SELECT symbol, t, NULL, bid, 0 FROM quotes";

  private Joins() {}

  static List<Query> all() {
    return List.of(
        query("trades-by-symbol", "l.symbol = r.symbol AND ", "PARTITION BY symbol "),
        query("trades", "", ""));
  }

  /** Stock Spark and RAPIDS have no such join, so they run a window over a union. */
  private static Query query(String name, String sameKey, String partition) {
    String join =
        "SELECT /*+ MERGE(r) */ l.*, bid FROM trades l LEFT JOIN quotes r ON %sgpu_asof(l.t, r.t)"
            .formatted(sameKey);
    String union =
        "SELECT symbol, t, price, latest bid FROM (SELECT *, last(bid, true) OVER (%sORDER BY t, side ROWS UNBOUNDED PRECEDING) latest FROM (%s)) WHERE side = 1"
            .formatted(partition, BOTH_SIDES);
    return new Query(
        name,
        SOURCES,
        BOTH_SIDES,
        Optional.of(union),
        join,
        Tables.TIMESTAMPS,
        false,
        Summary.EACH_COLUMN,
        Optional.of(join));
  }
}
