package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The search of a broadcast as-of join, against a look at every pair of rows. */
class ClosestTest extends EngineFixture {
  private static final List<Look> LOOKS = List.of(Look.values());

  /** The numbers of left rows lie at the edges of warps and blocks. */
  @ParameterizedTest
  @CsvSource({
    "1, 1, 0",
    "31, 0, 1",
    "33, 2, 2",
    "256, 300, 0",
    "257, 300, 1",
    "700, 40, 2",
    "40, 700, 2"
  })
  void findsTheClosestRowForEveryTypeOfKeyAndTime(int leftRows, int rightRows, int keys) {
    Random random = new Random(leftRows);
    ColumnType[] all = ColumnType.values();
    for (ColumnType first : all) {
      List<ColumnType> types = new ArrayList<>();
      IntStream.range(0, keys)
          .forEach(key -> types.add(all[(first.ordinal() + 3 * key) % all.length]));
      // The last type is for strings, which are no times.
      types.add(all[(first.ordinal() + 1) % (all.length - 1)]);
      List<int[]> left = draw(random, leftRows, keys, 0);
      List<int[]> right = draw(random, rightRows, keys, 1);
      right.sort(Arrays::compare);

      Table lefts = table(types, stored(left, types, random));
      Table rights = table(types, stored(right, types, random));
      WindowSpec spec = new WindowSpec(types, WindowKeys.ascending(keys), List.of(), List.of());
      List<Column> positions = on(engine, spec, lefts, step -> step.closest(rights, LOOKS));
      for (Look look : LOOKS) {
        assertThat(values(positions.get(look.ordinal()), leftRows))
            .as("%s of %s", look, types)
            .isEqualTo(left.stream().map(row -> closest(row, right, look)).toList());
      }
    }
  }

  /** Each value is a rank, and 0 stands for NULL. */
  private static List<int[]> draw(Random random, int rows, int keys, int leastTime) {
    List<int[]> drawn = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      int[] row = random.ints(keys + 1, 0, 5).toArray();
      row[keys] = random.nextInt(leastTime, 40);
      drawn.add(row);
    }
    return drawn;
  }

  private static List<Object[]> stored(List<int[]> rows, List<ColumnType> types, Random random) {
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.length)
                    .mapToObj(i -> row[i] == 0 ? null : ofRank(row[i], types.get(i), random))
                    .toArray())
        .toList();
  }

  /**
   * The ranks start below zero, and hold both zeros, NaN and strings that start with each other.
   */
  private static Object ofRank(int rank, ColumnType type, Random random) {
    long value = rank - 3;
    return switch (type) {
      case BYTES -> "\u00e9abcdefgh".repeat(rank - 1).getBytes(StandardCharsets.UTF_8);
      case INT128 -> BigInteger.valueOf(value).shiftLeft(63);
      case FLOAT32, FLOAT64 ->
          rank == 39 ? Double.NaN : value == 0 && random.nextBoolean() ? -0.0 : value / 4.0;
      default -> value;
    };
  }

  private static long closest(int[] row, List<int[]> right, Look look) {
    int time = row.length - 1;
    IntStream matches =
        IntStream.range(0, row[time] == 0 ? 0 : right.size())
            .filter(i -> Arrays.equals(row, 0, time, right.get(i), 0, time))
            .filter(
                i ->
                    switch (look) {
                      case BEFORE -> right.get(i)[time] < row[time];
                      case AT_OR_BEFORE -> right.get(i)[time] <= row[time];
                      case AT_OR_AFTER -> right.get(i)[time] >= row[time];
                      case AFTER -> right.get(i)[time] > row[time];
                    });
    return (look.isForward() ? matches.min() : matches.max()).orElse((int) Value.MISSING);
  }
}
