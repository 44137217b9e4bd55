package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.ResettingSum;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The total that starts again, against a loop over each frame. */
class ResettingSumTest extends EngineFixture {
  private static final List<ColumnType> TYPES = List.of(ColumnType.INT32, ColumnType.INT64);

  /** The lengths lie at the edges of a tree's nodes and of a running fold's blocks. */
  @ParameterizedTest
  @CsvSource({"1, false", "17, true", "1024, false", "1025, true", "3100, false", "3100, true"})
  void matchesALoop(int count, boolean before) {
    Random random = new Random(count);
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      rows.add(
          new Object[] {
            random.nextInt(5) == 0 ? null : random.nextLong(-3, 9),
            random.nextInt(9) == 0 ? null : random.nextLong(20, 24)
          });
    }
    Table table = table(TYPES, rows);
    for (int width : new int[] {count, 40, 300}) {
      Frame frame =
          new Frame(width == count ? Bound.KEY_EDGE : new Bound.Rows(-width), new Bound.Rows(0));
      Evaluated actual =
          evaluate(
              spec(
                  TYPES,
                  over(frame, ResettingSum.ofIntegers(64, before, false), ColumnType.INT64),
                  over(frame, ResettingSum.ofDoubles(before), ColumnType.FLOAT64)),
              table);
      for (int row = 0; row < count; row++) {
        Long expected = loop(rows.subList(Math.max(0, row - width), row + 1), before);
        assertThat(value(actual.outputs().get(0).source(), row))
            .as("row %d", row)
            .isEqualTo(expected);
        assertThat(value(actual.outputs().get(1).source(), row))
            .isEqualTo(expected == null ? null : (Object) expected.doubleValue());
      }
    }
  }

  /** Two of the largest decimals pass even 128 bits. */
  @Test
  void aTotalThatRestartsInTimeDoesNotOverflow() {
    BigInteger most = BigInteger.TEN.pow(38).subtract(BigInteger.ONE);
    List<ColumnType> types = List.of(ColumnType.INT128, ColumnType.INT128);
    Table table =
        table(
            types,
            List.of(
                new Object[] {most, most}, new Object[] {most, most}, new Object[] {most, null}));
    Frame frame = new Frame(Bound.KEY_EDGE, new Bound.Rows(0));
    Evaluated actual =
        evaluate(
            spec(
                types,
                over(frame, ResettingSum.ofDecimals(38, true, true), ColumnType.INT128),
                over(frame, ResettingSum.ofDecimals(38, true, false), ColumnType.INT128)),
            table);
    assertThat(values(actual.outputs().get(0).source(), 3)).containsExactly(most, most, null);
    assertThat(actual.failure()).contains(new Evaluated.Failure(OptionalInt.of(1), 2));
  }

  private static Long loop(List<Object[]> frame, boolean before) {
    Long result = null;
    long total = 0;
    for (Object[] row : frame) {
      if (row[0] instanceof Long x) {
        long threshold = row[1] == null ? Long.MAX_VALUE : (Long) row[1];
        result = before && total + x > threshold ? x : total + x;
        total = !before && result >= threshold ? 0 : result;
      }
    }
    return result;
  }

  private static Aggregate over(Frame frame, MonoidSpec monoid, ColumnType type) {
    return new Aggregate(monoid, frame, List.of(0, 1), List.of(type), false);
  }

  private static WindowSpec spec(List<ColumnType> types, WindowFunction... functions) {
    return new WindowSpec(
        types, new WindowKeys(List.of(), List.of(), List.of()), List.of(functions), List.of());
  }
}
