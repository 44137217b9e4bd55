package io.gpuscan.benchmarks;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** How the rows of a query become the one row that runs are compared by. */
enum Summary {
  /** The query gives one row already. */
  NONE,
  /** One cheap aggregate for each column, so that Spark can leave no column out. */
  EACH_COLUMN,
  /** A count, an exclusive or and a sum of every bit of every row, in any order of the rows. */
  CHECKSUM;

  private static final String HASHES =
      "SELECT count(*), bit_xor(h), sum(shiftright(h, 36)) FROM (SELECT xxhash64(*) h FROM (%s))";

  /** The query that sums up the given one. */
  String of(SparkSession session, String rows) {
    return switch (this) {
      case NONE -> rows;
      case EACH_COLUMN ->
          Arrays.stream(session.sql(rows).schema().fields())
              .map(Summary::aggregate)
              .collect(Collectors.joining(", ", "SELECT ", " FROM (" + rows + ")"));
      case CHECKSUM -> HASHES.formatted(rows);
    };
  }

  private static String aggregate(StructField column) {
    String name = "`" + column.name() + "`";
    DataType type = column.dataType();
    if (type instanceof StringType) {
      // Counting characters, and not bytes, would cost more than reading the files does.
      return "sum(octet_length(" + name + "))";
    }
    if (type instanceof ArrayType) {
      return "sum(size(" + name + "))";
    }
    // Spark adds wide decimals as objects, which would cost more than some of the windows do.
    boolean cheapToAdd = type instanceof NumericType && !(type instanceof DecimalType);
    return (cheapToAdd ? "sum(" : "max(") + name + ")";
  }
}
