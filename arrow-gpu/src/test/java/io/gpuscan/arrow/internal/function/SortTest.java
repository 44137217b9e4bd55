package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.arrow.EngineOutOfMemoryException;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sort and the gathers, against Java's own stable sort. */
class SortTest extends EngineFixture {
  private static final List<ColumnType> TYPES = List.of(ColumnType.values());
  private static final double[] REALS = {
    Double.NaN, -0.0, 0.0, 1.5, -2, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY
  };

  /** An even count has no NULLs, since such columns have loops of their own. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 24, 25, 31, 32, 33, 255, 257, 2047, 2048, 2049, 9000, 9001})
  void sortsStablyByAnyKeys(int count) {
    Random random = new Random(count);
    for (int round = 0; round < 4; round++) {
      int spread = 1 + random.nextInt(round % 2 == 0 ? 3 : 63);
      List<Object[]> rows = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        rows.add(
            TYPES.stream()
                .map(type -> random.nextInt(10) < count % 2 ? null : draw(type, spread, random))
                .toArray());
      }
      List<SortKey> keys =
          Stream.generate(
                  () ->
                      new SortKey(
                          random.nextInt(TYPES.size()), random.nextBoolean(), random.nextBoolean()))
              .limit(1 + round)
              .toList();
      Table sorted = sorted(table(TYPES, rows), keys);

      rows.sort(keys.stream().map(SortTest::order).reduce(Comparator::thenComparing).orElseThrow());
      for (int row = 0; row < count; row++) {
        int at = row;
        Object[] actual = sorted.columns().stream().map(column -> value(column, at)).toArray();
        assertThat(Arrays.deepEquals(actual, rows.get(row))).as("row %d by %s", row, keys).isTrue();
        assertThat(SortKey.compare(keys, sorted, Math.max(0, row - 1), sorted, row))
            .isNotPositive();
      }
    }
  }

  @Test
  void ranksStringsThatDifferLateOrOnlyInLength() {
    Random random = new Random(5);
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      byte[] text = new byte[random.nextInt(40)];
      if (text.length > 0) {
        text[random.nextInt(text.length)] = (byte) (random.nextInt(3) * 127);
      }
      rows.add(new Object[] {text});
    }
    assertSorts(rows);
  }

  /** Neither equal strings nor a long shared prefix may cost a sort for each of their words. */
  @Test
  void ranksLongStringsAmongManyShortOnes() {
    Random random = new Random(6);
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 20000; i++) {
      String text =
          switch (i % 1000) {
            case 0 -> "x".repeat(100_000);
            case 1 -> "x".repeat(100_000) + random.nextInt(5);
            case 2 -> "";
            default ->
                i % 2 == 0
                    ? new UUID(random.nextLong(), i).toString()
                    : "customer-" + random.nextInt(3000);
          };
      rows.add(new Object[] {text.getBytes(StandardCharsets.UTF_8)});
    }
    assertSorts(rows);
  }

  /** An eighth of the rows is the most that are numbered by a hash table. */
  @ParameterizedTest
  @ValueSource(ints = {1, 5, 500, 501})
  void ranksStringsThatRepeat(int distinct) {
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 4000; i++) {
      int number = i * 7 % distinct;
      String text = number == 0 ? "" : "customer-" + number / 3 + "\0".repeat(number % 3);
      rows.add(new Object[] {text.getBytes(StandardCharsets.UTF_8)});
    }
    assertSorts(rows);
  }

  /** Half the rows share a key, which stays too large for a core's cache after the first pass. */
  @ParameterizedTest
  @ValueSource(ints = {1, 40})
  void sortsMoreRowsThanACacheHolds(int timeShift) {
    Random random = new Random(timeShift);
    List<Object[]> rows = new ArrayList<>();
    for (long i = 0; i < 140_001; i++) {
      long key = random.nextBoolean() ? 77 : random.nextInt(900);
      rows.add(new Object[] {key, random.nextLong() >> timeShift + random.nextInt(20), i});
    }
    List<SortKey> keys = List.of(SortKey.ascending(0), new SortKey(1, true, false));
    Table sorted = sorted(table(Collections.nCopies(3, ColumnType.INT64), rows), keys);
    rows.sort(order(keys.get(0)).thenComparing(order(keys.get(1))));
    for (int column = 0; column < 3; column++) {
      int at = column;
      assertThat(values(sorted.column(at), rows.size()))
          .isEqualTo(rows.stream().map(row -> row[at]).toList());
    }
  }

  private void assertSorts(List<Object[]> rows) {
    SortKey key = SortKey.ascending(0);
    Table sorted = sorted(table(List.of(ColumnType.BYTES), rows), List.of(key));

    rows.sort(order(key));
    assertThat(values(sorted.column(0), rows.size()).toArray())
        .isEqualTo(rows.stream().map(row -> row[0]).toArray());
  }

  @Test
  void anEngineOutOfMemoryStaysUsable() {
    List<SortKey> keys = List.of(SortKey.ascending(0));
    Table table =
        table(
            List.of(ColumnType.INT64),
            LongStream.range(0, 1000).mapToObj(i -> new Object[] {-i}).toList());
    try (EngineStream small = engine.openStream(5000)) {
      assertThatThrownBy(
              () ->
                  new WindowStep(sorting(table, keys), table, small, Workspace.in(small))
                      .sort(new BitSet()))
          .isInstanceOf(EngineOutOfMemoryException.class)
          .hasMessageContaining("limit of 5000");
    }
    try (EngineStream unlimited = engine.openStream(Long.MAX_VALUE)) {
      assertThatThrownBy(() -> unlimited.allocate(1L << 50))
          .isInstanceOf(EngineOutOfMemoryException.class);
    }
    assertThat(sorted(table, keys).column(0).bits(0)).isEqualTo(-999);
  }

  private static Object draw(ColumnType type, int spread, Random random) {
    long bits = random.nextLong() >> 64 - Math.min(spread + 1, 8 * type.width());
    return switch (type) {
      case FLOAT32, FLOAT64 ->
          spread < 4 ? REALS[random.nextInt(REALS.length)] : (double) (float) random.nextGaussian();
      case INT128 -> BigInteger.valueOf(bits).shiftLeft(random.nextInt(2) * 63);
      case BYTES ->
          ("prefix".repeat((int) (bits & 3)) + bits % 1000).getBytes(StandardCharsets.UTF_8);
      default -> bits;
    };
  }

  private static Comparator<Object[]> order(SortKey key) {
    Comparator<Object> ascending =
        (a, b) -> {
          if (a instanceof Double x) {
            return x.doubleValue() == (Double) b ? 0 : x.compareTo((Double) b);
          }
          if (a instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) b);
          }
          return a instanceof Long x
              ? x.compareTo((Long) b)
              : ((BigInteger) a).compareTo((BigInteger) b);
        };
    Comparator<Object> directed = key.descending() ? ascending.reversed() : ascending;
    return Comparator.comparing(
        row -> row[key.column()],
        key.nullsFirst() ? Comparator.nullsFirst(directed) : Comparator.nullsLast(directed));
  }
}
