package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.Holistic.Equality;
import io.gpuscan.arrow.internal.function.Holistic.Quantile;
import io.gpuscan.arrow.internal.function.Holistic.Rounding;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Quantiles, distinct counts, lists and sets, against a look at every row of each frame. */
class HolisticTest extends EngineFixture {
  private static final int VALUE = 2;

  private static final List<Quantile> QUANTILES =
      List.of(
          new Quantile(0.5, Rounding.DOWN, false),
          new Quantile(0.5, Rounding.UP, false),
          new Quantile(0, Rounding.CUMULATIVE, false),
          new Quantile(1, Rounding.UP, false),
          new Quantile(0.3, Rounding.CUMULATIVE, true));

  private static final List<Frame> FRAMES =
      List.of(
          rows(-3, 0),
          rows(-70, 9),
          rows(2, 5),
          rows(-1, -2),
          new Frame(Bound.KEY_EDGE, Bound.PEER_EDGE),
          new Frame(new Bound.Rows(1), Bound.KEY_EDGE),
          new Frame(Bound.PEER_EDGE, Bound.PEER_EDGE),
          Frame.WHOLE);

  private static final double[] REALS = {Double.NaN, 0.0, -0.0, Double.NEGATIVE_INFINITY};

  private static Frame rows(long lower, long upper) {
    return new Frame(new Bound.Rows(lower), new Bound.Rows(upper));
  }

  /** The lengths lie at the edges of warps, blocks and powers of two. An odd one has NULLs. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 31, 32, 33, 64, 255, 256, 257, 700})
  void everyTypeInEveryFrame(int count) {
    Random random = new Random(count);
    for (ColumnType type : ColumnType.values()) {
      int keyRows = 1 + random.nextInt(2 * count);
      Table table = draw(type, count, keyRows, 1 + random.nextInt(count), random);
      for (Frame frame : FRAMES) {
        WindowSpec spec = spec(type, frame);
        check(spec, table, keyRows, evaluate(spec, table), 1 + count / 100);
      }
    }
  }

  /** So many rows take several tiles of a scan, and on disk several runs and rounds of merging. */
  @ParameterizedTest
  @CsvSource({
    "FLOAT64, 70001, false",
    "INT128, 70001, true",
    "BYTES, 70001, true",
    "INT32, 460001, true"
  })
  void aLongKeyInMemoryAndPaged(ColumnType type, int count, boolean paged) {
    Table table = draw(type, count, count, 500, new Random(count));
    List<Frame> frames =
        count > 100_000
            ? List.of(rows(-300_000, 5))
            : List.of(rows(-20, 0), rows(-9000, 0), Frame.WHOLE);
    for (Frame frame : frames) {
      WindowSpec spec = spec(type, frame);
      check(
          spec,
          table,
          count,
          paged ? evaluatePaged(spec, table) : evaluate(spec, table),
          count / 5);
    }
  }

  @Test
  void aKeyOfOnlyNulls() {
    List<Object[]> rows =
        IntStream.range(0, 40).mapToObj(i -> new Object[] {0L, i / 3L, null}).toList();
    Table table = table(types(ColumnType.INT64), rows);
    WindowSpec spec = spec(ColumnType.INT64, rows(-3, 0));
    check(spec, table, 40, evaluate(spec, table), 1);
    check(spec, table, 40, evaluatePaged(spec, table), 1);
  }

  /** The members are far apart, so that each search steps over long runs at every level. */
  @Test
  void aRankSetFindsMembersAcrossGaps() {
    Random random = new Random(1);
    RankSet set = new RankSet(2);
    for (int limit : new int[] {20_000_000, 64, 4096, 262_144}) {
      set.clear(limit);
      TreeSet<Long> members = new TreeSet<>();
      for (int step = 0; step < 600; step++) {
        long rank = step % 3 == 2 && !members.isEmpty() ? members.first() : random.nextInt(limit);
        set.toggle(rank, members.add(rank) || !members.remove(rank) ? 1 : -1);
        if (!members.isEmpty()) {
          int place = random.nextInt(members.size());
          assertThat(set.at(step % 2, place)).isEqualTo(List.copyOf(members).get(place));
        }
      }
    }
  }

  private static List<ColumnType> types(ColumnType type) {
    return List.of(ColumnType.INT64, ColumnType.INT64, type);
  }

  /** The rows are in order already, and tie in threes. */
  private Table draw(ColumnType type, int count, int keyRows, int kinds, Random random) {
    List<Object[]> rows = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      long n = random.nextInt(kinds) - kinds / 2;
      Object value =
          switch (type) {
            case BYTES -> n == 0 ? new byte[0] : ("customer-" + n).getBytes(StandardCharsets.UTF_8);
            case FLOAT32, FLOAT64 -> n % 5 == 0 ? REALS[random.nextInt(REALS.length)] : n / 4.0;
            case INT128 -> BigInteger.valueOf(n).shiftLeft(62);
            default -> n;
          };
      rows.add(
          new Object[] {
            i / keyRows, i / 3, count % 2 == 1 && random.nextInt(4) == 0 ? null : value
          });
    }
    return table(types(type), rows);
  }

  private static WindowSpec spec(ColumnType type, Frame frame) {
    List<WindowFunction> functions =
        new ArrayList<>(
            List.of(
                new Holistic.DistinctCount(frame, VALUE, Equality.TIES),
                new Holistic.Members(frame, VALUE, type, null),
                new Holistic.Members(frame, VALUE, type, Equality.TIES_BUT_NAN)));
    if (type.isReal()) {
      functions.add(new Holistic.DistinctCount(frame, VALUE, Equality.TIES_BUT_NAN));
    }
    if (type != ColumnType.BYTES) {
      functions.add(new Holistic.Quantiles(frame, VALUE, type, QUANTILES));
    }
    WindowKeys keys =
        new WindowKeys(List.of(SortKey.ascending(0)), List.of(SortKey.ascending(1)), List.of());
    return new WindowSpec(types(type), keys, functions, List.of());
  }

  /** Checks every so many rows. */
  private static void check(
      WindowSpec spec, Table table, int keyRows, Evaluated evaluated, int step) {
    Column values = table.column(VALUE);
    Comparator<Long> byValue = (a, b) -> SortKey.compareValues(values, a, values, b);
    for (int f = 0; f < spec.functions().size(); f++) {
      Holistic function = (Holistic) spec.functions().get(f);
      List<Output> results =
          evaluated.outputs().subList(spec.firstOutput(f), spec.firstOutput(f + 1));
      FrameMembers members = new FrameMembers();
      for (int i = 0; i < table.rows(); i += step) {
        int row = i;
        List<Long> frame =
            LongStream.range(
                    bound(function.frame().lower(), 0, row, keyRows, table.rows()),
                    bound(function.frame().upper(), 1, row, keyRows, table.rows()))
                .filter(values::isValid)
                .boxed()
                .toList();
        List<?> expected =
            function.<List<?>>match(
                quantiles -> quantiles(frame.stream().sorted(byValue).toList(), values),
                count -> List.of((long) firsts(frame, values, count.equality(), byValue).size()),
                list ->
                    list.equality() == null
                        ? frame
                        : firsts(frame, values, list.equality(), byValue));
        List<?> actual;
        if (function instanceof Holistic.Members) {
          members.read(results);
          members.moveTo(row);
          actual = IntStream.range(0, members.size()).mapToObj(members::position).toList();
        } else {
          actual = results.stream().map(result -> value(result.source(), row)).toList();
        }
        assertThat((Object) actual)
            .as("%s of %s at row %d", function, values.type(), row)
            .isEqualTo(expected);
      }
    }
  }

  /** The side is 0 for a lower bound, and 1 for an upper one. */
  private static long bound(Bound bound, int side, int row, int keyRows, int rows) {
    long start = row / keyRows * keyRows;
    long end = Math.min(rows, start + keyRows);
    long position;
    if (bound instanceof Bound.Rows offset) {
      position = row + offset.offset() + side;
    } else {
      position = bound.equals(Bound.PEER_EDGE) ? (row / 3 + side) * 3L : side * end;
    }
    return Math.min(end, Math.max(start, position));
  }

  private static List<Object> quantiles(List<Long> sorted, Column values) {
    int n = sorted.size();
    List<Object> results = new ArrayList<>(List.of((long) n));
    for (int place : new int[] {(n - 1) / 2, n / 2, 0, n - 1, n - (int) Math.ceil(n * 0.3)}) {
      results.add(n == 0 ? null : value(values, sorted.get(place).intValue()));
    }
    return results;
  }

  private static List<Long> firsts(
      List<Long> frame, Column values, Equality equality, Comparator<Long> byValue) {
    Set<Long> seen = new TreeSet<>(byValue);
    boolean nansDiffer = equality == Equality.TIES_BUT_NAN && values.type().isReal();
    return frame.stream()
        .filter(row -> seen.add(row) || (nansDiffer && Double.isNaN(values.real(row))))
        .toList();
  }
}
