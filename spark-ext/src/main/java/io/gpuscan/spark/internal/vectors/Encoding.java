package io.gpuscan.spark.internal.vectors;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.sql.internal.shim.NewTypes;
import java.util.Map;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** How the values of a Spark type are read and stored. */
public enum Encoding {
  BOOLEAN(ColumnType.INT8),
  BYTE(ColumnType.INT8),
  SHORT(ColumnType.INT16),
  INT(ColumnType.INT32),
  LONG(ColumnType.INT64),
  FLOAT(ColumnType.FLOAT32),
  DOUBLE(ColumnType.FLOAT64),
  SMALL_DECIMAL(ColumnType.INT64),
  LARGE_DECIMAL(ColumnType.INT128),
  STRING(ColumnType.BYTES),
  BINARY(ColumnType.BYTES),
  /** Any other type, as the bytes of a Spark row with that one field. It can only be moved. */
  OPAQUE(ColumnType.BYTES);

  private static final Map<Class<?>, Encoding> BY_CLASS =
      Map.ofEntries(
          Map.entry(BooleanType.class, BOOLEAN),
          Map.entry(ByteType.class, BYTE),
          Map.entry(ShortType.class, SHORT),
          Map.entry(IntegerType.class, INT),
          Map.entry(DateType.class, INT),
          Map.entry(YearMonthIntervalType.class, INT),
          Map.entry(LongType.class, LONG),
          Map.entry(TimestampType.class, LONG),
          Map.entry(TimestampNTZType.class, LONG),
          Map.entry(DayTimeIntervalType.class, LONG),
          Map.entry(FloatType.class, FLOAT),
          Map.entry(DoubleType.class, DOUBLE),
          Map.entry(StringType.class, STRING),
          Map.entry(BinaryType.class, BINARY));

  private final ColumnType columnType;

  Encoding(ColumnType columnType) {
    this.columnType = columnType;
  }

  public static Encoding of(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? SMALL_DECIMAL : LARGE_DECIMAL;
    }
    return BY_CLASS.entrySet().stream()
        .filter(entry -> entry.getKey().isInstance(type))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(OPAQUE);
  }

  /** Whether the stored values sort and group as Spark's values do. */
  public static boolean isSortable(DataType type) {
    return type instanceof StringType text ? NewTypes.sortsByBytes(text) : of(type) != OPAQUE;
  }

  public ColumnType columnType() {
    return columnType;
  }
}
