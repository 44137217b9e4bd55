package io.gpuscan.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * One row of the benchmark. Each text reads the views of the sources.
 *
 * @param floor reads the same columns and does nothing else
 * @param stock the same answer with Spark's own functions, if it has any
 * @param settings for every contender
 * @param writes whether the rows of the text are written to Parquet, and summed up afterwards
 * @param summary how the rows of each text become one
 * @param rows the result before it is summed up, if the soak can check it
 */
record Query(
    String name,
    List<Source> sources,
    String floor,
    Optional<String> stock,
    String ours,
    Map<String, String> settings,
    boolean writes,
    Summary summary,
    Optional<String> rows) {

  /** A query of one table. Unless it writes, each of its texts gives one row. */
  Query(
      String name,
      Source source,
      String floor,
      Optional<String> stock,
      String ours,
      Map<String, String> settings,
      boolean writes) {
    this(
        name,
        List.of(source),
        floor,
        stock,
        ours,
        settings,
        writes,
        writes ? Summary.EACH_COLUMN : Summary.NONE,
        Optional.empty());
  }

  Query withRows(String text) {
    return new Query(
        name, sources, floor, stock, ours, settings, writes, summary, Optional.of(text));
  }

  /** Whether it only reads, so that an engine has nothing to do. */
  boolean isFloor() {
    return ours.equals(floor);
  }

  /** The size to run at, unless the user gives one. */
  long usualRows() {
    return sources.get(0).usualRows();
  }

  /** A Parquet table, made by a query for a number of rows, and read through a view. */
  record Source(String name, String view, long usualRows, LongFunction<String> generator) {
    Source(String name, String view, LongFunction<String> generator) {
      this(name, view, 100_000_000, generator);
    }

    Source(String name, LongFunction<String> generator) {
      this(name, "d", generator);
    }
  }
}
