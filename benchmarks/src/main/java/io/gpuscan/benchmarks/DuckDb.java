package io.gpuscan.benchmarks;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Times one run of a query on DuckDB, in this process, and stops it at a limit. */
final class DuckDb {
  private static final String URL = "jdbc:duckdb:";

  private final double limitSeconds;

  DuckDb(double limitSeconds) {
    this.limitSeconds = limitSeconds;
    try {
      DriverManager.getDriver(URL);
    } catch (SQLException missing) {
      throw new IllegalArgumentException(
          "DuckDB's driver is not on the class path. For an offline host, pack with --duckdb.");
    }
  }

  /** Each run has a database of its own, so it reads the files as Spark does, with no cache. */
  Timing select(Map<String, String> views, String sql) {
    try (Connection connection = DriverManager.getConnection(URL);
        Statement statement = connection.createStatement()) {
      for (Map.Entry<String, String> view : views.entrySet()) {
        Path table = Path.of(view.getValue());
        statement.execute("SET temp_directory = " + quoted(table.resolveSibling("duckdb-spill")));
        statement.execute(
            "CREATE VIEW \"%s\" AS FROM read_parquet(%s)"
                .formatted(view.getKey(), quoted(table.resolve("*.parquet"))));
      }
      return time(statement, sql);
    } catch (SQLException failure) {
      throw new IllegalStateException("DuckDB failed: " + failure.getMessage(), failure);
    }
  }

  private Timing time(Statement statement, String sql) throws SQLException {
    Alarm alarm = new Alarm(limitSeconds, () -> cancel(statement));
    long start = System.nanoTime();
    try (alarm;
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      List<Object> answer = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        answer.add(asSparkGives(result.getObject(column)));
      }
      return new Timing((System.nanoTime() - start) / 1e9, answer, List.of(), List.of());
    } catch (SQLException failure) {
      if (!alarm.rang()) {
        throw failure;
      }
      return Timing.stopped(limitSeconds);
    }
  }

  private static Object asSparkGives(Object value) {
    if (value instanceof OffsetDateTime time) {
      return Timestamp.from(time.toInstant());
    }
    return value instanceof LocalDate day ? Date.valueOf(day) : value;
  }

  private static void cancel(Statement statement) {
    try {
      statement.cancel();
    } catch (SQLException failure) {
      throw new IllegalStateException("DuckDB's query could not be stopped.", failure);
    }
  }

  private static String quoted(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }
}
