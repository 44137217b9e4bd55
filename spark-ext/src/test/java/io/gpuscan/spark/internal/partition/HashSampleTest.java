package io.gpuscan.spark.internal.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.util.ArrowUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Samples that depend on which rows there are, and on nothing else. */
class HashSampleTest {
  private static final int CAPACITY = 200;
  private static final WindowSpec SPEC =
      new WindowSpec(
          List.of(ColumnType.INT64),
          new WindowKeys(List.of(), List.of(SortKey.ascending(0)), List.of()),
          List.of(),
          List.of(0));

  @ParameterizedTest
  @ValueSource(ints = {1, CAPACITY, CAPACITY + 1, 2 * CAPACITY, 20_000})
  void mergedSamplesOfKeysAreTheSameHoweverTheRowsAreDivided(int distinct) {
    Sampler.Method method = new HashSample.OfKeys(CAPACITY, 8);
    List<Long> keys = shuffledKeys(distinct, 1);
    List<byte[]> parts =
        IntStream.range(0, 6)
            .mapToObj(
                part -> sample(method, keys.subList(10_000 * part, 10_000 * (part + 1)), part))
            .toList();

    byte[] merged = method.merge(SPEC, parts).get(0);

    assertThat(merged).isEqualTo(sample(method, shuffledKeys(distinct, 2), 0));
    assertThat(Payload.of(merged).rows()).isEqualTo(Math.min(CAPACITY, distinct));
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 20_000})
  void aSampleOfRowsWeighsAboutAsMuchAsTheyDoInAnyOrder(int distinct) {
    Sampler.Method method = new HashSample.OfRows(CAPACITY, 8);
    byte[] sample = sample(method, shuffledKeys(distinct, 1), 3);

    assertThat(sample).isEqualTo(sample(method, shuffledKeys(distinct, 2), 3));
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator());
        TableBuilder rows =
            new TableBuilder(memory, KeyRows.types(SPEC, KeySample.EXTRA_COLUMNS), CAPACITY)) {
      Payload.of(sample).appendTo(rows);
      Column weights = rows.table().column(1 + KeySample.WEIGHT);
      assertThat(IntStream.range(0, rows.rows()).mapToLong(weights::bits).sum())
          .isBetween(48_000L, 72_000L);
    }
  }

  private static List<Long> shuffledKeys(int distinct, long seed) {
    List<Long> keys =
        new ArrayList<>(LongStream.range(0, 60_000).mapToObj(row -> row % distinct).toList());
    Collections.shuffle(keys, new Random(seed));
    return keys;
  }

  private static byte[] sample(Sampler.Method method, List<Long> keys, int origin) {
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator());
        TableBuilder table = new TableBuilder(memory, SPEC.columns(), keys.size());
        HashSample sample = (HashSample) method.open(SPEC, origin, memory)) {
      IntStream.range(0, keys.size()).forEach(row -> table.column(0).setBits(row, keys.get(row)));
      table.addRows(keys.size());
      sample.add(table.table(), row -> 0);
      return sample.toPayload();
    }
  }
}
