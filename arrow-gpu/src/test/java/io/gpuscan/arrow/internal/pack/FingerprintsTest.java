package io.gpuscan.arrow.internal.pack;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows have a key, an argument and a column that only passes through. */
class FingerprintsTest extends PackFixture {
  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void ignoresHowRowsAreOrderedAndDivided(ColumnType type) {
    List<Integer[]> rows = new ArrayList<>();
    Stream.generate(() -> values(random.nextInt(100), random.nextInt(100), 0))
        .limit(2500)
        .forEach(rows::add);
    rows.get(0)[1] = null;
    long whole = fingerprint(type, rows, 1);

    Collections.shuffle(rows, random);

    assertThat(
            fingerprint(type, rows.subList(0, 1100), 7)
                + fingerprint(type, rows.subList(1100, 2500), 3))
        .isEqualTo(whole);
  }

  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void changesWithAnyKeyOrArgument(ColumnType type) {
    List<List<Integer[]>> tables =
        List.of(
            List.of(values(1, 10, 0), values(2, 20, 0)),
            List.of(values(1, 20, 0), values(2, 10, 0)),
            List.of(values(10, 1, 0), values(20, 2, 0)),
            List.of(values(1, 10, 0), values(2, 21, 0)),
            List.of(values(1, 10, 0), values(2, 0, 0)),
            List.of(values(1, 10, 0), values(2, null, 0)),
            List.of(values(1, 10, 0), values(null, 2, 0)),
            List.of(values(1, 10, 0), values(2, 20, 0), values(0, 0, 0)));

    assertThat(tables.stream().map(rows -> fingerprint(type, rows, 2))).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void ignoresAColumnThatPassesThrough(ColumnType type) {
    assertThat(fingerprint(type, List.of(values(1, 10, 5), values(2, 20, 6)), 1))
        .isEqualTo(fingerprint(type, List.of(values(1, 10, 7), values(2, 20, null)), 1));
  }

  private static Integer[] values(Integer... values) {
    return values;
  }

  private long fingerprint(ColumnType type, List<Integer[]> rows, int buckets) {
    Table table =
        table(
            Collections.nCopies(3, type),
            rows.stream().map(row -> Stream.of(row).map(n -> stored(type, n)).toList()).toList());
    Packing packing = new Packing(new Buckets.ByHash(List.of(0), buckets), true, List.of(0, 1));
    return pack(table, packing).values().stream().mapToLong(Unpacked::fingerprint).sum();
  }

  /** A 128-bit value differs only in its high word. */
  private static Object stored(ColumnType type, Integer number) {
    if (number == null) {
      return null;
    }
    return switch (type) {
      case BYTES -> number.toString();
      case INT128 -> BigInteger.valueOf(number).shiftLeft(64);
      default -> number.longValue();
    };
  }
}
