package io.gpuscan.arrow.internal.pack;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.EngineOutOfMemoryException;
import io.gpuscan.arrow.TestEngine;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.monoid.Monoid.Addend;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tallies are exact, however the rows are divided into tables. */
class TalliesTest extends PackFixture {
  private static final int BUCKETS = 7;
  private static final Buckets BY_KEY = new Buckets.ByHash(List.of(0), BUCKETS);
  private static final BigDecimal UNITS_IN_ONE = new BigDecimal(2).pow(-Tallies.UNIT_EXPONENT);
  private static final List<ColumnType> TYPES =
      List.of(ColumnType.INT32, ColumnType.INT64, ColumnType.FLOAT64, ColumnType.FLOAT32);
  private static final List<Tallies.Term> TERMS =
      List.of(
          new Tallies.Term(Addend.ONE, List.of()),
          new Tallies.Term(Addend.ONE, List.of(1, 2)),
          new Tallies.Term(Addend.INTEGER, List.of(0)),
          new Tallies.Term(Addend.INTEGER, List.of(1)),
          new Tallies.Term(Addend.REAL, List.of(2)),
          new Tallies.Term(Addend.REAL, List.of(3)));

  @ParameterizedTest
  @ValueSource(ints = {17, 500, 5000})
  void sumsAreExactAtEveryExponent(int tableRows) {
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 2 * 2047; i++) {
      long real = random.nextLong() & 0x800FFFFFFFFFFFFFL | i % 2047L << 52;
      rows.add(
          row(
              value(ColumnType.INT32),
              i % 9 == 0 ? null : (Long) (i == 1 ? Long.MIN_VALUE : random.nextLong()),
              i >= 2047 && i % 7 == 0 ? null : real,
              (long) Float.floatToRawIntBits((float) random.nextGaussian() * (i % 5))));
    }
    Tallies tallies = new Tallies(TERMS, BUCKETS);

    for (int from = 0; from < rows.size(); from += tableRows) {
      Table part = table(TYPES, rows.subList(from, Math.min(rows.size(), from + tableRows)));
      pack(engine, part, Packing.by(BY_KEY), tallies);
    }

    Table whole = table(TYPES, rows);
    for (int term = 0; term < TERMS.size(); term++) {
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        assertThat(tallies.sum(term, bucket)).isEqualTo(expected(whole, TERMS.get(term), bucket));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
  void aTermThatIsNotFiniteIsTheLargest(double odd) {
    Tallies tallies = new Tallies(List.of(new Tallies.Term(Addend.REAL, List.of(0))), 1);

    for (double term : new double[] {1, odd, Double.MAX_VALUE}) {
      Table table = table(List.of(ColumnType.FLOAT64), List.of(row(Double.doubleToLongBits(term))));
      pack(engine, table, Packing.by(Buckets.ONE), tallies);
    }

    assertThat((Double) tallies.sum(0, 0).largest()).isEqualTo((Double) Math.abs(odd));
  }

  /** The limit rises in small steps, so that each allocation of the call is refused in turn. */
  @Test
  void runningOutOfMemoryAddsNothingAndLeavesNothingAllocated() {
    Table table = table(TYPES, Collections.nCopies(100, row(1L, 2L, 0L, 0L)));
    Tallies tallies = new Tallies(TERMS.subList(2, 4), BUCKETS);
    try (Packer packer = Packer.on(engine, Packing.by(BY_KEY), host)) {
      int refusals = 0;
      while (!packsWithin(4096 + 128L * refusals, packer, table, tallies)) {
        refusals++;
      }
      assertThat(refusals > 0).isEqualTo(choice == TestEngine.GPU);
    }
    int bucket = BY_KEY.of(table, 0, ORIGIN);
    assertThat(tallies.sum(1, bucket)).isEqualTo(expected(table, TERMS.get(3), bucket));
  }

  private boolean packsWithin(long bytes, Packer packer, Table table, Tallies tallies) {
    try (EngineStream stream = engine.openStream(bytes)) {
      Table uploaded = table.uploadTo(stream);
      long before = stream.usedBytes();
      try {
        packer.pack(uploaded, ORIGIN, tallies, stream);
        return true;
      } catch (EngineOutOfMemoryException refused) {
        return false;
      } finally {
        assertThat(stream.usedBytes()).isEqualTo(before);
      }
    }
  }

  private static Tallies.Sum expected(Table table, Tallies.Term term, int bucket) {
    int[] rows =
        IntStream.range(0, table.rows())
            .filter(row -> BY_KEY.of(table, row, ORIGIN) == bucket)
            .filter(row -> term.arguments().stream().allMatch(i -> table.column(i).isValid(row)))
            .toArray();
    long wrapped = 0;
    BigInteger units = BigInteger.ZERO;
    BigInteger magnitude = BigInteger.ZERO;
    double largest = 0;
    for (int row : rows) {
      if (term.addend() == Addend.INTEGER) {
        long value = table.column(term.arguments().get(0)).bits(row);
        wrapped += value;
        magnitude = magnitude.add(BigInteger.valueOf(value).abs());
      } else if (term.addend() == Addend.REAL) {
        double value = table.column(term.arguments().get(0)).real(row);
        units = units.add(new BigDecimal(value).multiply(UNITS_IN_ONE).toBigIntegerExact());
        largest = Math.max(largest, Math.abs(value));
      }
    }
    return new Tallies.Sum(rows.length, units.add(BigInteger.valueOf(wrapped)), magnitude, largest);
  }
}
