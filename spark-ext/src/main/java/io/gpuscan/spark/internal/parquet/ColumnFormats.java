package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.parquet.ChunkFormat;
import io.gpuscan.arrow.internal.parquet.ChunkFormat.Form;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.vectors.Encoding;
import java.math.BigInteger;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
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

/**
 * The pairs of a file's type and a table's type that the GPU decodes. Every supported Spark reads
 * each of them without changing a value. Where it would change some values, as it does old dates,
 * the format has bounds that refuse them.
 */
final class ColumnFormats {
  private static final BigInteger LOWEST_LONG = BigInteger.valueOf(Long.MIN_VALUE);
  private static final BigInteger HIGHEST_LONG = BigInteger.valueOf(Long.MAX_VALUE);
  private static final BigInteger ANY = BigInteger.ONE.shiftLeft(Long.SIZE);

  /** Further from 1970, the arithmetic of an INT96 may overflow part-way. */
  private static final BigInteger FURTHEST_INT96 = BigInteger.ONE.shiftLeft(61);

  private static final int INT96_BYTES = 12;

  private final PrimitiveType stored;
  private final LogicalTypeAnnotation meaning;
  private final DataType type;
  private final SparksReader spark;

  private ColumnFormats(PrimitiveType stored, DataType type, SparksReader spark) {
    this.stored = stored;
    this.type = type;
    this.spark = spark;
    meaning = stored.getLogicalTypeAnnotation();
  }

  /** Declines any other pair. */
  static ChunkFormat of(Type stored, DataType type, SparksReader spark) {
    ChunkFormat format =
        stored.isPrimitive() && !stored.isRepetition(Type.Repetition.REPEATED)
            ? new ColumnFormats(stored.asPrimitiveType(), type, spark).find()
            : null;
    if (format == null) {
      throw new Declined(
          Metric.FILES_OF_OTHER_TYPES, "It has '%s' for a %s.".formatted(stored, type.sql()));
    }
    return format;
  }

  /** The format for this pair of types, or null if there is none. The methods below do likewise. */
  private ChunkFormat find() {
    if (meaning instanceof DecimalLogicalTypeAnnotation digits) {
      return type instanceof DecimalType decimal
              && decimal.precision() == digits.getPrecision()
              && decimal.scale() == digits.getScale()
          ? ofDecimal(decimal)
          : null;
    }
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> type instanceof BooleanType ? format(Form.BOOLEAN, 1) : null;
      case FLOAT -> type instanceof FloatType ? format(Form.SIGNED, Float.BYTES) : null;
      case DOUBLE -> type instanceof DoubleType ? format(Form.SIGNED, Double.BYTES) : null;
      case INT32 -> ofInt();
      case INT64 -> ofLong();
      case INT96 -> ofInt96();
      case BINARY ->
          type instanceof StringType || type instanceof BinaryType ? format(Form.STRING, 0) : null;
      case FIXED_LEN_BYTE_ARRAY ->
          type instanceof BinaryType && meaning == null && stored.getTypeLength() > 0
              ? format(Form.STRING, stored.getTypeLength())
              : null;
    };
  }

  private ChunkFormat ofInt() {
    if (meaning instanceof DateLogicalTypeAnnotation) {
      long earliest = spark.rebasesDates() ? RebaseDateTime.lastSwitchJulianDay() : Long.MIN_VALUE;
      return type instanceof DateType
          ? format(Form.SIGNED, Integer.BYTES, BigInteger.valueOf(earliest), ANY)
          : null;
    }
    if (isUnsigned(Integer.SIZE)) {
      return type instanceof LongType ? format(Form.UNSIGNED, Integer.BYTES) : null;
    }
    boolean suits =
        type instanceof ByteType
            || type instanceof ShortType
            || type instanceof IntegerType
            || type instanceof YearMonthIntervalType;
    return suits && isInteger() ? format(Form.SIGNED, Integer.BYTES) : null;
  }

  private ChunkFormat ofLong() {
    if (meaning instanceof TimestampLogicalTypeAnnotation time) {
      boolean suits =
          time.isAdjustedToUTC() ? type instanceof TimestampType : type instanceof TimestampNTZType;
      Form form = time.getUnit() == TimeUnit.MILLIS ? Form.MILLISECONDS : Form.SIGNED;
      return suits && time.getUnit() != TimeUnit.NANOS
          ? format(form, Long.BYTES, earliest(spark.rebasesDates(), LOWEST_LONG), HIGHEST_LONG)
          : null;
    }
    if (isUnsigned(Long.SIZE)) {
      return type.equals(new DecimalType(20, 0)) ? format(Form.UNSIGNED, Long.BYTES) : null;
    }
    boolean suits = type instanceof LongType || type instanceof DayTimeIntervalType;
    return suits && isInteger() ? format(Form.SIGNED, Long.BYTES) : null;
  }

  private ChunkFormat ofInt96() {
    BigInteger earliest = earliest(spark.rebasesInt96(), FURTHEST_INT96.negate());
    return type instanceof TimestampType && !spark.shiftsInt96()
        ? format(Form.INT96, INT96_BYTES, earliest, FURTHEST_INT96)
        : null;
  }

  /**
   * Spark reads a short decimal as an int or a long, and some versions accept only a limited number
   * of bytes for it, so we take no more.
   */
  private ChunkFormat ofDecimal(DecimalType decimal) {
    BigInteger highest = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
    BigInteger lowest = highest.negate();
    boolean isShort = decimal.precision() <= Decimal.MAX_LONG_DIGITS();
    int length = stored.getTypeLength();
    return switch (stored.getPrimitiveTypeName()) {
      case INT32 -> isShort ? format(Form.SIGNED, Integer.BYTES, lowest, highest) : null;
      case INT64 -> isShort ? format(Form.SIGNED, Long.BYTES, lowest, highest) : null;
      case BINARY -> isShort ? null : format(Form.DECIMAL, 0, lowest, highest);
      case FIXED_LEN_BYTE_ARRAY ->
          length > 0 && length <= Encoding.of(type).columnType().width()
              ? format(Form.DECIMAL, length, lowest, highest)
              : null;
      default -> null;
    };
  }

  private static BigInteger earliest(boolean rebases, BigInteger otherwise) {
    return rebases ? BigInteger.valueOf(RebaseDateTime.lastSwitchJulianTs()) : otherwise;
  }

  private boolean isInteger() {
    return meaning == null || meaning instanceof IntLogicalTypeAnnotation;
  }

  private boolean isUnsigned(int bits) {
    return meaning instanceof IntLogicalTypeAnnotation integer
        && !integer.isSigned()
        && integer.getBitWidth() == bits;
  }

  private ChunkFormat format(Form form, int width) {
    return format(form, width, ANY.negate(), ANY);
  }

  private ChunkFormat format(Form form, int width, BigInteger lowest, BigInteger highest) {
    return new ChunkFormat(
        form,
        width,
        stored.isRepetition(Type.Repetition.OPTIONAL),
        Encoding.of(type).columnType(),
        lowest,
        highest);
  }
}
