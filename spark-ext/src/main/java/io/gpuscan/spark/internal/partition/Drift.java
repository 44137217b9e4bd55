package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * Tells whether a row's keys depend on where it lies in the input, as they do in a table that was
 * written in time order. The first rows of such an input say little about the rest.
 *
 * <p>It compares two runs of sampled rows, pair by pair. If the keys are mixed, either row of a
 * pair is as likely to sort first. If they drift, the same run wins nearly every time.
 */
public final class Drift {
  /** The sampled rows from {@code start} on, in the order of the input. */
  private record Run(int start, int rows) {
    Run firstHalf() {
      return new Run(start, rows / 2);
    }

    Run secondHalf() {
      return new Run(start + rows / 2, rows / 2);
    }
  }

  private final List<SortKey> keys;
  private final Table table;

  private Drift(List<SortKey> keys, Table table) {
    this.keys = keys;
    this.table = table;
  }

  /**
   * Whether the keys drift within partitions, or from one partition to another.
   *
   * @param samples a payload of {@link KeySample} for each of some partitions, in their order
   */
  public static boolean isIn(WindowSpec spec, List<byte[]> samples) {
    List<Payload> payloads = KeySample.payloadsOf(samples);
    int rows = payloads.stream().mapToInt(Payload::rows).sum();
    if (rows == 0) {
      return false;
    }
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator());
        TableBuilder all =
            new TableBuilder(memory, KeyRows.types(spec, KeySample.EXTRA_COLUMNS), rows)) {
      List<Run> runs = new ArrayList<>();
      for (Payload payload : payloads) {
        runs.add(new Run(all.rows(), payload.rows()));
        payload.appendTo(all);
      }
      Drift drift = new Drift(spec.keys().all(), all.table());
      int half = runs.size() / 2;
      return drift.separates(
              runs.stream().map(Run::firstHalf).toList(),
              runs.stream().map(Run::secondHalf).toList())
          || drift.separates(runs.subList(0, half), runs.subList(half, 2 * half));
    }
  }

  /**
   * Whether, on the whole, one of each two runs sorts first in over three quarters of the pairs.
   */
  private boolean separates(List<Run> some, List<Run> others) {
    long pairs = 0;
    long lead = 0;
    for (int i = 0; i < some.size(); i++) {
      int one = some.get(i).start;
      int other = others.get(i).start;
      int rows = Math.min(some.get(i).rows, others.get(i).rows);
      pairs += rows;
      lead +=
          Math.abs(
              IntStream.range(0, rows)
                  .map(row -> SortKey.compare(keys, table, one + row, table, other + row))
                  .map(Integer::signum)
                  .sum());
    }
    return 2 * lead > pairs;
  }
}
