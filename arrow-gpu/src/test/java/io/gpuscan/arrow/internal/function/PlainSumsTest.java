package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sums and counts do not depend on whether some other key has a NULL. */
class PlainSumsTest extends EngineFixture {
  private static final int ROWS = 4000;
  private static final int WHOLE = 2;
  private static final int REAL = 3;
  private static final List<ColumnType> TYPES =
      List.of(ColumnType.INT32, ColumnType.INT32, ColumnType.INT64, ColumnType.FLOAT64);
  private static final List<Frame> FRAMES =
      List.of(
          new Frame(Bound.KEY_EDGE, new Bound.Rows(0)),
          new Frame(Bound.KEY_EDGE, new Bound.Rows(-2)),
          new Frame(Bound.KEY_EDGE, new Bound.Rows(1)),
          new Frame(Bound.KEY_EDGE, Bound.PEER_EDGE),
          Frame.WHOLE,
          new Frame(new Bound.Rows(3), new Bound.Rows(5)),
          new Frame(new Bound.Shifted(-9, -1, true), Bound.KEY_EDGE));

  /** The larger terms pass the decimal's limit, and then those of a long and of a double. */
  @ParameterizedTest
  @CsvSource({
    "4000, 20, 1, false",
    "4000, 20, 1, true",
    "1025, 36, 1e280, false",
    "4000, 36, 1e280, true",
    "7, 63, 1e308, false",
    "4000, 60, 1e307, true"
  })
  void theBitsAndTheErrorsAreTheMonoids(int rowsPerKey, int bits, double scale, boolean carried) {
    Random random = new Random(bits);
    List<Object[]> rows = new ArrayList<>();
    for (long i = 0; i < ROWS; i++) {
      long whole = random.nextLong() >> 63 - bits;
      rows.add(
          new Object[] {
            i / rowsPerKey, i / 3, whole, i == 0 ? -0.0 : scale * random.nextGaussian()
          });
    }
    List<Object[]> withNulls = new ArrayList<>(rows);
    withNulls.add(new Object[] {(long) ROWS, 0L, null, null});

    for (Frame frame : FRAMES) {
      for (Aggregate sum : sums(frame)) {
        WindowKeys keys =
            new WindowKeys(List.of(SortKey.ascending(0)), List.of(SortKey.ascending(1)), List.of());
        WindowSpec spec = new WindowSpec(TYPES, keys, List.of(sum), List.of());
        Carry carry = carried ? carry(sum) : Carry.NONE;
        Evaluated plain = on(engine, spec, table(TYPES, rows), step -> step.evaluate(carry));
        Evaluated folded = on(engine, spec, table(TYPES, withNulls), step -> step.evaluate(carry));
        assertThat(values(plain.outputs().get(0).source(), ROWS))
            .as("%s", sum)
            .isEqualTo(values(folded.outputs().get(0).source(), ROWS));
        assertThat(plain.failure()).as("%s", sum).isEqualTo(folded.failure());
      }
    }
  }

  private static List<Aggregate> sums(Frame frame) {
    return List.of(
        sum(MonoidSpec.of(MonoidType.COUNT), frame, WHOLE),
        sum(MonoidSpec.of(MonoidType.WRAPPING_SUM), frame, WHOLE),
        sum(MonoidSpec.of(MonoidType.CHECKED_SUM, Long.MAX_VALUE), frame, WHOLE),
        sum(MonoidSpec.decimalSum(12), frame, WHOLE),
        sum(MonoidSpec.of(MonoidType.DOUBLE_SUM), frame, REAL));
  }

  private static Aggregate sum(MonoidSpec monoid, Frame frame, int column) {
    return new Aggregate(monoid, frame, List.of(column), List.of(TYPES.get(column)), false);
  }

  private static Carry carry(Aggregate sum) {
    long[] state = new long[Monoid.MAX_WORDS];
    long total = sum.arguments().contains(REAL) ? Double.doubleToLongBits(0.1) : -12345;
    sum.monoid().monoid().liftSum(total, 77, state);
    return new Carry(
        Carry.NONE.own(),
        Carry.NONE.counted(),
        Carry.NONE.place(),
        Map.of(0, new Carry.State(state, false)));
  }
}
