package io.gpuscan.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** The folder of Parquet tables. Each is written on first use. */
final class Tables implements AutoCloseable {
  /** Spark's default type is the obsolete INT96, and its default zone is the machine's. */
  static final Map<String, String> TIMESTAMPS =
      Map.of(
          "spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS",
          "spark.sql.session.timeZone", "UTC");

  private final SparkSession writer;
  private final Path temporary;
  private final Path folder;

  /** With no folder to keep them in, the tables last until the close. */
  Tables(SparkSession spark, Optional<Path> kept) throws IOException {
    writer = spark.newSession();
    TIMESTAMPS.forEach(writer.conf()::set);
    temporary = Files.createTempDirectory("gpuscan-benchmark");
    folder = kept.orElse(temporary).toAbsolutePath();
  }

  synchronized Path files(Query.Source source, long rows) {
    Path table = folder.resolve(source.name() + "-" + rows);
    if (!Files.exists(table.resolve("_SUCCESS"))) {
      SparkSession.setActiveSession(writer);
      writer
          .sql(source.generator().apply(rows))
          .write()
          .mode("overwrite")
          .parquet(table.toString());
    }
    return table;
  }

  /** The folder of each view that a query reads. */
  Map<String, String> views(Query query, long rows) {
    Map<String, String> views = new HashMap<>();
    query.sources().forEach(source -> views.put(source.view(), files(source, rows).toString()));
    return views;
  }

  /** A session that has the query's views, to learn the types of its columns from. */
  SparkSession session(Query query, long rows) {
    SparkSession session = writer.newSession();
    views(query, rows)
        .forEach((view, files) -> session.read().parquet(files).createOrReplaceTempView(view));
    return session;
  }

  /**
   * A run of a text on the query's tables, with the query's settings and then the contender's. Each
   * contender writes to a folder of its own, since several may warm up at once.
   */
  Run run(Query query, long rows, String text, Summary summary, Contender contender) {
    Map<String, String> views = views(query, rows);
    Map<String, String> settings = new HashMap<>(query.settings());
    settings.putAll(contender.settings(rows));
    Path output = temporary.resolve("output-" + contender.name().replaceAll("\\W", "-"));
    return new Run(text, summary, views, settings, query.writes() ? output.toString() : null);
  }

  @Override
  public void close() throws IOException {
    FileUtils.deleteDirectory(temporary.toFile());
  }
}
