package io.gpuscan.arrow.internal.pack;

import static io.gpuscan.arrow.internal.column.ColumnType.BYTES;
import static io.gpuscan.arrow.internal.column.ColumnType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each row reaches the bucket that its rule names, whole and in order, in the CPU's bytes. */
class PackerTest extends PackFixture {
  private static final List<Integer> FIRST = List.of(0);

  /** Around a byte of a bitmap, a warp, a block, a tile of a scan, and a block of the CPU's. */
  @ParameterizedTest
  @ValueSource(ints = {1, 7, 8, 9, 31, 32, 33, 64, 255, 256, 257, 2047, 2048, 2049, 4097, 8193})
  void everyTypeAtEveryEdge(int rows) {
    List<List<Object>> values = randomRows(ALL_TYPES, rows);

    assertPacks(ALL_TYPES, values, Packing.by(Buckets.ONE));
    assertPacks(ALL_TYPES, values, new Packing(new Buckets.ByHash(List.of(3, 7), 3), true, FIRST));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 255, 256, 257, 5000})
  void anyNumberOfBuckets(int buckets) {
    assertPacks(
        ALL_TYPES,
        randomRows(ALL_TYPES, 6000),
        new Packing(new Buckets.ByHash(List.of(3), buckets), true, List.of(4, 7)));
  }

  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void eitherHashOfEveryTypeWithAndWithoutNulls(ColumnType type) {
    List<ColumnType> types = List.of(type);
    for (List<List<Object>> rows : List.of(randomRows(types, 1500), rows(1500, i -> value(type)))) {
      assertPacks(types, rows, Packing.by(new Buckets.ByHash(FIRST, 13)));
      assertPacks(types, rows, Packing.by(new Buckets.AsSpark(FIRST, 13)));
    }
  }

  @Test
  void valuesThatSortAsEqualShareABucket() {
    for (List<Long> equal :
        List.of(
            List.of(0L, Long.MIN_VALUE), List.of(0x7ff8000000000000L, -1L, 0x7ff8000000000001L))) {
      Table table = table(List.of(ColumnType.FLOAT64), rows(equal.size(), equal::get));

      assertThat(pack(table, Packing.by(new Buckets.ByHash(FIRST, 1000)))).hasSize(1);
      assertThat(pack(table, Packing.by(new Buckets.AsSpark(FIRST, 1000)))).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1000, 1 << 20, 1L << 32, 1L << 48})
  void keysWithACommonStrideSpreadEvenly(long stride) {
    Table table = table(List.of(INT64), rows(8000, i -> i * stride));

    assertThat(pack(table, Packing.by(new Buckets.ByHash(FIRST, 16))).values())
        .hasSize(16)
        .allSatisfy(payload -> assertThat(payload.rows().size()).isBetween(400, 600));
  }

  /** The bounds are rows of the table, so that many rows tie with them on some keys or on all. */
  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void cutsAtEveryDepth(ColumnType type) {
    List<ColumnType> types = List.of(type, type);
    List<List<Object>> few = randomRows(types, 40);
    List<List<Object>> rows = new ArrayList<>(randomRows(types, 300));
    few.forEach(a -> few.forEach(b -> rows.add(row(a.get(0), b.get(1)))));
    for (int way = 0; way < 4; way++) {
      SortKey key = new SortKey(0, way % 2 == 1, way < 2);
      SortKey order = new SortKey(1, way < 2, way % 2 == 1);
      WindowKeys keys = new WindowKeys(List.of(key), List.of(order), List.of());
      List<List<Object>> sampled = new ArrayList<>(few);
      if (way % 3 == 0) {
        sampled.removeIf(row -> row.get(0) == null || row.get(1) == null);
      }
      Table bounds = KeySorter.sort(table(types, sampled), keys.all(), Workspace.in(host));

      assertPacks(types, rows, Packing.by(new Buckets.ByCuts(keys, bounds, cuts(key, bounds))));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "5, 5, 0",
    "-3, 252, 1",
    "-3, 253, 2",
    "0, 72057594037927935, 7",
    "-1, 9223372036854775807, 8"
  })
  void numbersTakeOnlyTheBytesThatVary(long lowest, long highest, int width) {
    List<List<Object>> rows =
        rows(800, i -> i == 400 ? null : (Long) (i == 799 ? highest : lowest));

    byte[] payload = assertPacks(List.of(INT64), rows, Packing.by(Buckets.ONE)).get(0).bytes();

    assertThat(payload.length - 100 - 800 * width).isBetween(40, 56);
  }

  @Test
  void rowsThatStayInTheirTaskAreNotNarrowed() {
    Packing plain = new Packing(Buckets.ONE, false, List.of());

    assertPacks(ALL_TYPES, randomRows(ALL_TYPES, 100), plain);
    assertThat(assertPacks(List.of(INT64), rows(100, i -> 1L), plain).get(0).bytes())
        .hasSizeGreaterThan(800);
  }

  @Test
  void columnsOfNothingButNullsOrEmptyStrings() {
    List<Object> nulls = Collections.nCopies(ALL_TYPES.size(), null);

    assertPacks(ALL_TYPES, Collections.nCopies(70, nulls), Packing.by(Buckets.ONE));
    assertPacks(List.of(BYTES), rows(70, i -> ""), Packing.by(new Buckets.ByHash(FIRST, 3)));
  }

  /** Some buckets have only empty strings, and some start with them. */
  @Test
  void aSharedPrefixIsWrittenOnce() {
    String prefix = text(100);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      boolean empty = i < 40 || i % 8 == 0 || i % 11 == 0;
      rows.add(row(i % 8L, empty ? (i % 3 == 0 ? null : "") : prefix + text(i % 4), text(3)));
    }

    SortedMap<Integer, Unpacked> payloads =
        assertPacks(List.of(INT64, BYTES, BYTES), rows, Packing.by(new Buckets.ByHash(FIRST, 50)));

    assertThat(payloads.values().stream().mapToInt(payload -> payload.bytes().length).sum())
        .isLessThan(3000 * 10);
  }

  @Test
  void longStrings() {
    String same = text(70_001);
    Packing packing = new Packing(new Buckets.AsSpark(FIRST, 4), true, FIRST);

    assertPacks(List.of(BYTES), rows(140, i -> i == 77 ? same : text(i)), packing);
    assertPacks(List.of(BYTES), rows(3, i -> same), packing);
    assertPacks(List.of(BYTES), rows(1, i -> same), packing);
  }

  /**
   * So many rows take several blocks of every kernel, and the sort's algorithm for large inputs.
   */
  @Test
  void aLargeTable() {
    List<ColumnType> types = List.of(INT64, BYTES, ColumnType.INT128, BYTES);
    Table table = table(types, randomRows(types, 70_001));
    Packing packing = new Packing(new Buckets.AsSpark(List.of(1, 0), 300), true, List.of(2, 3));
    SortedMap<Integer, Unpacked> payloads = pack(table, packing);
    assertThat(payloads.values().stream().mapToInt(payload -> payload.rows().size()).sum())
        .isEqualTo(70_001);
    assertSameBytes(payloads, table, packing);
  }

  @Test
  void hundredsOfColumns() {
    List<ColumnType> types =
        Collections.nCopies(33, ALL_TYPES).stream().flatMap(List::stream).toList();
    Buckets buckets = new Buckets.ByHash(List.of(263, 3), 5);
    assertPacks(types, randomRows(types, 300), new Packing(buckets, true, List.of(100, 200)));
  }

  @Test
  void rowsWithNoColumns() {
    assertPacks(List.of(), Collections.nCopies(9, row()), Packing.by(Buckets.ONE));
  }

  @Test
  void aPackerTakesTablesOfAnySizeInTurn() {
    Packing packing = new Packing(new Buckets.ByHash(List.of(7), 9), true, FIRST);
    try (Packer packer = Packer.on(engine, packing, host)) {
      for (int rows : new int[] {300, 2, 3000, 40}) {
        Table table = table(ALL_TYPES, randomRows(ALL_TYPES, rows));

        assertSameBytes(pack(packer, engine, table, Tallies.NONE), table, packing);
      }
    }
  }

  /** For each key of the bounds: around it, or inside it before, at or after this origin. */
  private List<Buckets.Cut> cuts(SortKey key, Table bounds) {
    List<Buckets.Cut> cuts = new ArrayList<>();
    for (int row = 0; row < bounds.rows(); row++) {
      if (row > 0 && key.compare(bounds.column(0), row - 1, bounds.column(0), row) == 0) {
        continue;
      }
      cuts.add(new Buckets.Cut(row, 1, Buckets.Cut.BEFORE_ALL));
      if (random.nextBoolean()) {
        cuts.add(new Buckets.Cut(row, 2, ORIGIN - random.nextInt(2)));
        cuts.add(new Buckets.Cut(row, 2, ORIGIN + random.nextInt(2)));
      }
      if (random.nextBoolean()) {
        cuts.add(new Buckets.Cut(row, 1, Buckets.Cut.AFTER_ALL));
      }
    }
    return cuts;
  }

  private static List<List<Object>> rows(int count, IntFunction<Object> value) {
    return IntStream.range(0, count).mapToObj(i -> row(value.apply(i))).toList();
  }

  private SortedMap<Integer, Unpacked> assertPacks(
      List<ColumnType> types, List<List<Object>> rows, Packing packing) {
    Table table = table(types, rows);
    SortedMap<Integer, List<List<Object>>> expected = new TreeMap<>();
    for (int row = 0; row < rows.size(); row++) {
      int bucket = packing.buckets().of(table, row, ORIGIN);
      expected.computeIfAbsent(bucket, unused -> new ArrayList<>()).add(rows.get(row));
    }

    SortedMap<Integer, Unpacked> payloads = pack(table, packing);

    assertThat(payloads.keySet()).isEqualTo(expected.keySet());
    payloads.forEach(
        (bucket, payload) -> {
          assertThat(payload.origin()).isEqualTo(ORIGIN);
          assertThat(payload.rows()).as("bucket %d", bucket).isEqualTo(expected.get(bucket));
        });
    assertSameBytes(payloads, table, packing);
    return payloads;
  }

  private void assertSameBytes(SortedMap<Integer, Unpacked> actual, Table table, Packing packing) {
    SortedMap<Integer, Unpacked> onCpu = pack(CpuEngine.get(), table, packing, Tallies.NONE);
    assertThat(actual.keySet()).isEqualTo(onCpu.keySet());
    onCpu.forEach(
        (bucket, payload) -> assertThat(actual.get(bucket).bytes()).isEqualTo(payload.bytes()));
  }
}
