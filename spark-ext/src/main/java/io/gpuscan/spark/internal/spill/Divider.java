package io.gpuscan.spark.internal.spill;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packer;
import io.gpuscan.arrow.internal.pack.Packing;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.partition.Cuts;
import io.gpuscan.spark.internal.partition.KeySample;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Divides rows that are too many for one step into parts that follow each other in sort order. It
 * cuts at sampled keys and sorts nothing, so each row is still sorted once, in the part it ends in.
 */
public final class Divider {
  private static final int MAX_PARTS = 128;
  private static final int MIN_PAYLOAD_ROWS = 32;
  private static final int MAX_SAMPLES = 4096;
  private static final int MAX_SAMPLED_SLICES = 512;
  private static final long MAX_TABLE_BYTES = 4 << 20;

  /** Rows in their input order, and whether they all tie on the keys that they were divided by. */
  public record Part(List<Slice> rows, boolean allTie) {}

  private final WindowSpec spec;
  private final TaskScope scope;
  private final PayloadStore store;
  private final long stepBytes;
  private final long tableBytes;
  private final int tableRows;

  /**
   * @param stepBytes the memory of one step. The divider works within it, and aims for parts that
   *     fit it.
   */
  public Divider(WindowSpec spec, TaskScope scope, PayloadStore store, long stepBytes) {
    this.spec = spec;
    this.scope = scope;
    this.store = store;
    this.stepBytes = stepBytes;
    tableBytes = Math.min(MAX_TABLE_BYTES, stepBytes / 4);
    tableRows =
        (int)
            Math.max(
                1, tableBytes / (16 + spec.columns().stream().mapToInt(ColumnType::width).sum()));
  }

  /**
   * Returns several parts, or just one if all the rows tie. A part may still be too large, and the
   * caller then divides it again.
   *
   * @param depth how many of the window's sort keys to divide by
   */
  public List<Part> divide(List<Slice> rows, int depth) {
    if (depth == 0) {
      return List.of(new Part(rows, true));
    }
    long bytes = Slice.workingBytes(rows, spec);
    int parts =
        (int)
            Math.max(
                2,
                Math.min(Math.min(MAX_PARTS, tableRows / MIN_PAYLOAD_ROWS), 3 * bytes / stepBytes));
    Cuts cuts = Cuts.between(spec, sample(rows, bytes), depth, parts, scope.memory());
    List<List<Slice>> buckets =
        Stream.<List<Slice>>generate(ArrayList::new).limit(cuts.buckets()).toList();
    try (TableBuilder bounds = cuts.unpackBounds(spec, scope.memory());
        EngineStream cpu = CpuEngine.get().openStream(Long.MAX_VALUE);
        Packer packer =
            Packer.on(
                CpuEngine.get(),
                Packing.by(cuts.within(0, spec, bounds.table())),
                scope.memory())) {
      eachTable(
          rows,
          table -> {
            for (Packed packed : packer.pack(table, 0, Tallies.NONE, cpu)) {
              buckets.get(packed.bucket()).add(store.spill(Payload.of(packed)));
            }
          });
    }
    return joined(buckets, cuts, Math.min(stepBytes, bytes - 1));
  }

  /**
   * Divides rows that all tie by their position, since no key can divide them. Each part fits a
   * step, and has at most half of the rows' bytes, or else is a single row.
   */
  public List<Part> chop(List<Slice> rows) {
    long most = Math.min(stepBytes, Slice.workingBytes(rows, spec) / 2);
    List<Part> parts = new ArrayList<>();
    List<Slice> part = new ArrayList<>();
    long room = most;
    for (Slice slice : rows) {
      long rowBytes = Slice.workingBytes(List.of(slice), spec) / slice.rows() + 1;
      for (int from = slice.from(), count; from < slice.to(); from += count) {
        if (room < rowBytes && !part.isEmpty()) {
          parts.add(new Part(part, true));
          part = new ArrayList<>();
          room = most;
        }
        count = (int) Math.max(1, Math.min(slice.to() - from, room / rowBytes));
        part.add(slice.range(from, from + count));
        room -= count * rowBytes;
      }
    }
    parts.add(new Part(part, true));
    return parts;
  }

  private byte[] sample(List<Slice> rows, long bytes) {
    int stride = rows.size() / MAX_SAMPLED_SLICES + 1;
    List<Slice> sampled =
        IntStream.range(0, rows.size()).filter(i -> i % stride == 0).mapToObj(rows::get).toList();
    // Sorting the samples takes twice their working memory, so limit them to a quarter of a step.
    int capacity =
        (int) Math.max(2, Math.min(MAX_SAMPLES, stepBytes / 4 / (bytes / Slice.rows(rows) + 64)));
    KeySample.Rate rate =
        new KeySample.Rate(
            capacity, Math.max(1, Slice.rows(sampled) / capacity), Integer.MAX_VALUE);
    try (KeySample sample = new KeySample(spec, rate, 0, scope.memory())) {
      eachTable(sampled, table -> sample.add(table, row -> 0));
      return sample.toPayload();
    }
  }

  private void eachTable(List<Slice> rows, Consumer<Table> work) {
    try (TableBuilder staging = new TableBuilder(scope.memory(), spec.columns(), tableRows)) {
      for (Slice slice : rows) {
        scope.checkCancelled();
        Payload payload = slice.payload();
        for (int from = slice.from(), count; from < slice.to(); from += count) {
          if (staging.freeRows() == 0 || staging.stringBytes() >= tableBytes) {
            work.accept(staging.table());
            staging.clear();
          }
          count = Math.min(slice.to() - from, staging.freeRows());
          payload.appendTo(staging, from, from + count);
        }
      }
      work.accept(staging.table());
    }
  }

  /** Merges neighbouring buckets into parts of at most {@code most} bytes. */
  private List<Part> joined(List<List<Slice>> buckets, Cuts cuts, long most) {
    List<Part> parts = new ArrayList<>();
    long bytes = 0;
    for (int bucket = 0; bucket < buckets.size(); bucket++) {
      List<Slice> rows = buckets.get(bucket);
      long more = Slice.workingBytes(rows, spec);
      if (rows.isEmpty()) {
        continue;
      } else if (parts.isEmpty() || bytes + more > most) {
        parts.add(new Part(rows, cuts.isolates(bucket)));
        bytes = more;
      } else {
        List<Slice> earlier = parts.remove(parts.size() - 1).rows;
        earlier.addAll(rows);
        parts.add(new Part(earlier, false));
        bytes += more;
      }
    }
    return parts;
  }
}
