package io.gpuscan.spark.internal.pack;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.unsafe.Platform;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows have a key, an argument and a column that only passes through. */
class FingerprintsTest {
  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void ignoresHowRowsAreOrderedAndDivided(ColumnType type) {
    Random random = new Random(1);
    List<Integer[]> rows = new ArrayList<>();
    Stream.generate(() -> row(random.nextInt(100), random.nextInt(100), 0))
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
            List.of(row(1, 10, 0), row(2, 20, 0)),
            List.of(row(1, 20, 0), row(2, 10, 0)),
            List.of(row(10, 1, 0), row(20, 2, 0)),
            List.of(row(1, 10, 0), row(2, 21, 0)),
            List.of(row(1, 10, 0), row(2, 0, 0)),
            List.of(row(1, 10, 0), row(2, null, 0)),
            List.of(row(1, 10, 0), row(null, 2, 0)),
            List.of(row(1, 10, 0), row(2, 20, 0), row(0, 0, 0)));

    assertThat(tables.stream().map(rows -> fingerprint(type, rows, 2))).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @EnumSource(ColumnType.class)
  void ignoresAColumnThatPassesThrough(ColumnType type) {
    assertThat(fingerprint(type, List.of(row(1, 10, 5), row(2, 20, 6)), 1))
        .isEqualTo(fingerprint(type, List.of(row(1, 10, 7), row(2, 20, null)), 1));
  }

  private static Integer[] row(Integer... values) {
    return values;
  }

  private static long fingerprint(ColumnType type, List<Integer[]> rows, int buckets) {
    List<ColumnType> types = Collections.nCopies(3, type);
    WindowSpec spec =
        new WindowSpec(
            types,
            new WindowKeys(List.of(SortKey.ascending(0)), List.of(SortKey.ascending(1)), List.of()),
            List.of(),
            List.of(0, 1, 2));
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator());
        TableBuilder table = new TableBuilder(memory, types, rows.size())) {
      rows.forEach(row -> add(table, row));
      int[] bucketOf = new int[rows.size()];
      Arrays.setAll(bucketOf, row -> row % buckets);
      List<Packer.Packed> payloads = new Packer(buckets).pack(table.table(), bucketOf, 0);
      new Fingerprints(spec.inputColumns(), buckets).stamp(table.table(), bucketOf, payloads);
      return payloads.stream().mapToLong(packed -> packed.payload().fingerprint()).sum();
    }
  }

  /** A 128-bit value differs only in its high word. */
  private static void add(TableBuilder table, Integer[] row) {
    for (int i = 0; i < row.length; i++) {
      if (row[i] == null) {
        table.putNull(i, table.rows());
      } else if (table.column(i).type() == ColumnType.BYTES) {
        Platform.putInt(null, table.putString(i, table.rows(), 4), row[i]);
      } else if (table.column(i).type() == ColumnType.INT128) {
        table.column(i).setBits(table.rows(), 0, row[i]);
      } else {
        table.column(i).setBits(table.rows(), row[i]);
      }
    }
    table.addRows(1);
  }
}
