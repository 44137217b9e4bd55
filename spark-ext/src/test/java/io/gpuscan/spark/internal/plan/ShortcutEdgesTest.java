package io.gpuscan.spark.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.SparkSuite;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shortcut.DecimalMean;
import io.gpuscan.sql.internal.shortcut.DoubleToDecimal;
import io.gpuscan.sql.internal.shortcut.ZonedAddition;
import io.gpuscan.sql.internal.shortcut.ZonedDifference;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.LongSupplier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubtractTimestamps;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** Each short cut against the expression of Spark's that it stands for, on seeded hard values. */
class ShortcutEdgesTest extends SparkSuite {
  private static final long SECOND = 1_000_000;
  private static final long HOUR = 3600 * SECOND;
  private static final long DAY = 24 * HOUR;

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({
    "12, 2, true",
    "14, 0, false",
    "15, 15, true",
    "18, 4, false",
    "24, 0, true",
    "24, 24, false"
  })
  void aMeanIsSparks(int precision, int scale, boolean ansi) {
    set("spark.sql.ansi.enabled", ansi);
    Average average = new Average(new BoundReference(0, new DecimalType(precision, scale), true));
    Expression stock =
        Trees.bind(
            average.evaluateExpression(),
            Scala.<Attribute>seq(
                List.<Attribute>copyOf(Scala.list(average.aggBufferAttributes()))));
    Expression ours =
        DecimalMean.orStock(
            stock,
            List.of(
                new BoundReference(0, average.sumDataType(), true),
                new BoundReference(1, DataTypes.LongType, true)));
    assertThat(ours).isInstanceOf(DecimalMean.class);

    long[] counts = {1, 2, 3, 7, 32, 160, 20_000, 19_999, 20_001, 999_999_937};
    for (int round = 0; round < 20_000; round++) {
      long count = counts[random.nextInt(counts.length)];
      // The mean is often next to a power of ten, and now and then too large for its type.
      BigInteger power = BigInteger.TEN.pow(random.nextInt(precision + 1));
      BigInteger mean = random.nextBoolean() ? power : new BigInteger(90, random).mod(power);
      long less = random.nextBoolean() ? random.nextInt(3) : random.nextLong(count);
      BigInteger unscaled =
          mean.multiply(BigInteger.valueOf(count)).subtract(BigInteger.valueOf(less));
      BigDecimal sum = new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), scale);
      Decimal stored =
          sum.precision() <= Decimal.MAX_LONG_DIGITS()
              ? Decimal.apply(sum.unscaledValue().longValue(), precision + 10, scale)
              : Decimal.apply(sum, precision + 10, scale);
      assertSame(ours, stock, stored, count);
    }
    assertSame(ours, stock, null, 0L);
  }

  @ParameterizedTest
  @CsvSource({"5, 4, true", "14, 6, false", "15, 4, true", "15, 15, false", "15, 0, false"})
  void aCastIsSparks(int precision, int scale, boolean ansi) {
    set("spark.sql.ansi.enabled", ansi);
    Expression stock =
        Trees.cast(
            new BoundReference(0, DataTypes.DoubleType, true), new DecimalType(precision, scale));
    Expression ours = DoubleToDecimal.within(stock);
    assertThat(ours).isInstanceOf(DoubleToDecimal.class);

    for (int round = 0; round < 30_000; round++) {
      long power = (long) Math.pow(10, random.nextInt(precision + 1));
      long whole = random.nextInt(20) == 0 ? power - 1 : random.nextLong(power);
      double value =
          (whole + (random.nextBoolean() ? 0.5 : random.nextDouble())) / Math.pow(10, scale);
      value += random.nextInt(-12, 13) * Math.ulp(value);
      assertSame(ours, stock, random.nextBoolean() ? value : -value);
    }
    for (Double value :
        Arrays.asList(
            null,
            -0.0,
            Double.NaN,
            Double.NEGATIVE_INFINITY,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            1e19)) {
      assertSame(ours, stock, value);
    }
  }

  /** Their clocks have moved by seconds, by half an hour, by a day, and twice within weeks. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "America/Los_Angeles",
        "Australia/Lord_Howe",
        "Pacific/Apia",
        "America/Juneau",
        "Africa/Cairo",
        "Asia/Kolkata"
      })
  void anAdditionIsSparks(String zone) throws Unsupported {
    set("spark.sql.session.timeZone", zone);
    List<Long> changes = changes(ZoneId.of(zone).getRules());
    Expression key = new BoundReference(0, DataTypes.TimestampType, true);
    for (long micros :
        new long[] {-DAY, DAY + 1, 2 * DAY - 1, -7 * DAY, -90 * DAY - 23 * HOUR, 36_500 * DAY}) {
      Literal offset = new Literal(micros, DataTypes.createDayTimeIntervalType());
      Expression stock = FrameTranslator.timestampAddition(key, offset, Option.apply(zone));
      Expression ours = ZonedAddition.of(stock, micros, ZoneId.of(zone));
      assertThat(ours).isInstanceOf(ZonedAddition.class);

      for (long change : changes) {
        for (long near : new long[] {change, change - micros / DAY * DAY}) {
          for (int round = 0; round < 12; round++) {
            long halfHours =
                random.nextInt(-4, 5) * (random.nextBoolean() ? 1 : random.nextInt(80));
            assertSame(ours, stock, near + halfHours * HOUR / 2 - random.nextInt(2));
          }
        }
      }
      for (int round = 0; round < 1000; round++) {
        assertSame(ours, stock, random.nextLong() >> random.nextInt(16));
      }
      for (Long edge :
          Arrays.asList(
              null,
              Long.MIN_VALUE,
              Long.MAX_VALUE,
              Long.MIN_VALUE - micros,
              Long.MAX_VALUE - micros)) {
        assertSame(ours, stock, edge);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/Los_Angeles", "Pacific/Apia", "America/Juneau", "Africa/Cairo"})
  void aDifferenceIsSparks(String zone) {
    List<Long> changes = changes(ZoneId.of(zone).getRules());
    LongSupplier time =
        () ->
            switch (random.nextInt(8)) {
              case 0 -> random.nextLong() >> random.nextInt(16);
              case 1 -> random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE;
              default ->
                  changes.get(random.nextInt(changes.size()))
                      + random.nextInt(-4, 5) * random.nextInt(1, 99) * HOUR / 2
                      - random.nextInt(2);
            };
    for (DataType type : List.of(DataTypes.TimestampType, DataTypes.TimestampNTZType)) {
      Expression stock =
          new SubtractTimestamps(
              new BoundReference(0, type, true),
              new BoundReference(1, type, true),
              false,
              Option.apply(zone));
      Expression ours = ZonedDifference.within(stock);
      assertThat(ours).isInstanceOf(ZonedDifference.class);

      for (int round = 0; round < 10_000; round++) {
        assertSame(ours, stock, time.getAsLong(), time.getAsLong());
      }
      assertSame(ours, stock, null, 0L);
      assertSame(ours, stock, 0L, null);
    }
  }

  /** Up to 2050, which is past the listed changes and among those that follow from a rule. */
  private static List<Long> changes(ZoneRules rules) {
    List<Long> changes = new ArrayList<>();
    Instant end = Instant.parse("2050-01-01T00:00:00Z");
    for (ZoneOffsetTransition change = rules.previousTransition(end);
        change != null;
        change = rules.previousTransition(change.getInstant())) {
      changes.add(change.toEpochSecond() * SECOND);
    }
    assertThat(changes).isNotEmpty();
    return changes;
  }

  private static void assertSame(Expression ours, Expression stock, Object... operands) {
    Object actual = outcome(ours, operands);
    Object expected = outcome(stock, operands);
    if (!Objects.equals(actual, expected)) {
      assertThat(actual).as("%s of %s", stock, Arrays.toString(operands)).isEqualTo(expected);
    }
  }

  /** A decimal as one whose equality includes the scale, and an error as its text. */
  private static Object outcome(Expression expression, Object[] operands) {
    try {
      Object value = expression.eval(new GenericInternalRow(operands));
      return value instanceof Decimal decimal ? decimal.toJavaBigDecimal() : value;
    } catch (ArithmeticException overflow) {
      return overflow.toString();
    }
  }
}
