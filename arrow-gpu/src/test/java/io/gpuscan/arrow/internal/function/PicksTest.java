package io.gpuscan.arrow.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gather of value functions and the choice of a top-k's winners, against plain Java. */
class PicksTest extends EngineFixture {
  private static final List<ColumnType> TYPES = List.of(ColumnType.values());

  /** The lengths lie at the edges of warps, blocks and tiles. An odd one has NULLs. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 31, 32, 33, 256, 257, 2048, 2049, 9000, 9001})
  void gathersEveryTypeFromAnyRow(int count) {
    Random random = new Random(count);
    for (ColumnType type : TYPES) {
      List<Object[]> rows = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Object[] row = {
          draw(type, random),
          random.nextInt(5) == 0 ? -1L - random.nextInt(2) : random.nextInt(count),
          draw(type, random)
        };
        if (count % 2 == 1 && random.nextInt(4) == 0) {
          // Only some lengths have NULL positions, which take a loop of their own.
          row[count % 3 == 0 ? random.nextInt(3) : 2 * random.nextInt(2)] = null;
        }
        rows.add(row);
      }
      Table table = table(List.of(type, ColumnType.INT64, type), rows);
      for (boolean fallsBack : new boolean[] {false, true}) {
        int from = fallsBack ? count / 3 : 0;
        Object[] expected =
            rows.stream().skip(from).map(row -> picked(rows, row, fallsBack)).toArray();
        assertThat(gathered(table, fallsBack, from)).as("%s", type).isEqualTo(expected);
      }
    }
  }

  private static Object picked(List<Object[]> rows, Object[] row, boolean fallsBack) {
    long position = row[1] == null ? Value.MISSING : (Long) row[1];
    if (position >= 0) {
      return rows.get((int) position)[0];
    }
    return position == Value.MISSING && fallsBack ? row[2] : null;
  }

  private Object[] gathered(Table table, boolean fallsBack, int from) {
    int rows = table.rows() - from;
    try (EngineStream stream = engine.openStream(Long.MAX_VALUE)) {
      Table sent = table.uploadTo(stream);
      Output output = new Output(sent.column(0), sent.column(1), fallsBack ? sent.column(2) : null);
      Column values = new ValueGather(stream, Workspace.in(stream)).values(output, from, rows);
      Column copy = Workspace.in(host).download(values, rows, stream);
      stream.synchronize();
      return values(copy, rows).toArray();
    }
  }

  @Test
  void stringsKeepTheirPositionsOnceTheyPassTheirRoom() {
    List<Object[]> rows = Collections.nCopies(100, new Object[] {new byte[10], 0L});
    try (EngineStream stream = engine.openStream(Long.MAX_VALUE)) {
      Table sent = table(List.of(ColumnType.BYTES, ColumnType.INT64), rows).uploadTo(stream);
      Table again = table(List.of(ColumnType.BYTES, ColumnType.INT64), rows).uploadTo(stream);
      Output first = new Output(sent.column(0), sent.column(1), null);
      Output second = new Output(sent.column(0), again.column(1), null);
      ValueGather gather = new ValueGather(stream, Workspace.in(stream));

      Evaluated both =
          new Evaluated(
              List.of(first, second), null, 100, new Carry.Span(0, 100), Optional.empty());
      List<Output> outputs = gather.all(both, 1999).outputs();
      assertThat(outputs.get(0).positions()).isNull();
      assertThat(outputs.get(1)).isEqualTo(second);
    }
  }

  @ParameterizedTest
  @CsvSource({"1000, 100", "999, 99", "3, 1"})
  void countsTheRowsWhoseStringsFit(long bytes, int fitting) {
    Table table =
        table(
            List.of(ColumnType.BYTES, ColumnType.INT64),
            Collections.nCopies(100, new Object[] {new byte[10], 0L}));
    Output output = new Output(table.column(0), table.column(1), null);
    assertThat(ValueGather.rowsThatFit(output, 0, 100, bytes)).isEqualTo(fitting);
  }

  /** Keys and groups of ties are both shorter and longer than a tile of the scan. */
  @ParameterizedTest
  @CsvSource({
    "1, 1, 1, 1",
    "33, 4, 3, 2",
    "2049, 300, 5, 1",
    "9000, 2, 3, 2",
    "9000, 1, 9000, 5000",
    "9001, 2, 9000, 1000",
    "9001, 9000, 2, 1"
  })
  void keepsTheRowsWithinARank(int count, int keys, int orders, int limit) {
    Random random = new Random(count + keys);
    List<ColumnType> types = new ArrayList<>(List.of(ColumnType.INT64, ColumnType.INT64));
    types.addAll(TYPES);
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Stream<Object> values =
          TYPES.stream().map(type -> random.nextInt(9) < count % 2 ? null : draw(type, random));
      rows.add(
          Stream.concat(Stream.of(random.nextLong(keys), random.nextLong(orders)), values)
              .toArray());
    }
    Table table = table(types, rows);
    rows.sort(
        Comparator.<Object[]>comparingLong(row -> (Long) row[0])
            .thenComparingLong(row -> (Long) row[1]));

    for (boolean dense : new boolean[] {false, true}) {
      WindowSpec spec =
          new WindowSpec(
              types,
              new WindowKeys(
                  List.of(SortKey.ascending(0)), List.of(SortKey.ascending(1)), List.of()),
              List.of(
                  new Ranking(
                      dense ? Ranking.Kind.DENSE_RANK : Ranking.Kind.RANK, Integer.MAX_VALUE)),
              IntStream.range(0, types.size()).boxed().toList());
      Evaluated kept =
          on(
              engine,
              spec,
              table,
              step -> step.evaluate(Carry.NONE, Optional.of(new Winners(limit, dense))));

      Object[] actual =
          IntStream.range(0, (int) kept.rows())
              .mapToObj(
                  row ->
                      kept.outputs().stream().map(output -> value(output.source(), row)).toArray())
              .toArray();
      assertThat(actual).isEqualTo(ranked(rows, dense, limit).toArray());
    }
  }

  /** The sorted rows that are within a limit, each followed by its rank. */
  private static List<Object[]> ranked(List<Object[]> sorted, boolean dense, int limit) {
    List<Object[]> winners = new ArrayList<>();
    long rank = 0;
    for (int i = 0, keyStart = 0; i < sorted.size(); i++) {
      Object[] row = sorted.get(i);
      if (i == 0 || !row[0].equals(sorted.get(i - 1)[0])) {
        keyStart = i;
        rank = 1;
      } else if (!row[1].equals(sorted.get(i - 1)[1])) {
        rank = dense ? rank + 1 : i - keyStart + 1;
      }
      if (rank <= limit) {
        winners.add(Stream.concat(Stream.of(row), Stream.of(rank)).toArray());
      }
    }
    return winners;
  }

  private static Object draw(ColumnType type, Random random) {
    long bits = random.nextLong() >> 64 - Math.min(64, 8 * type.width());
    return switch (type) {
      case FLOAT32, FLOAT64 -> (double) random.nextFloat();
      case INT128 -> BigInteger.valueOf(bits).shiftLeft(random.nextInt(64));
      case BYTES -> Long.toString(bits).repeat(random.nextInt(6)).getBytes(StandardCharsets.UTF_8);
      default -> bits;
    };
  }
}
