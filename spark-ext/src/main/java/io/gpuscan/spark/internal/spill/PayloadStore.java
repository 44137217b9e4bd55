package io.gpuscan.spark.internal.spill;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.NarrowColumn;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Keeps a task's payloads: in memory while there is room, and after that on disk. */
public final class PayloadStore {
  /** A payload, which may move from memory to disk. */
  public static final class Stored {
    private final int rows;
    private final long stringBytes;
    private List<NarrowColumn.Run> runs;
    private Supplier<Payload> source;
    private boolean spilled;

    private Stored(Payload payload, List<ColumnType> types) {
      rows = payload.rows();
      runs = payload.runs(types);
      long bytes = 0;
      for (NarrowColumn.Run run : runs) {
        bytes += run.text().bytes();
      }
      stringBytes = bytes;
    }

    int rows() {
      return rows;
    }

    /**
     * Where its columns lie, as noted on arrival while the payload was still in the CPU's cache.
     * Once it is spilled only the string columns are listed, for their sizes.
     */
    public List<NarrowColumn.Run> runs() {
      return runs;
    }

    long stringBytes() {
      return stringBytes;
    }

    boolean isSpilled() {
      return spilled;
    }

    Payload payload() {
      return source.get();
    }
  }

  private final TaskScope scope;
  private final List<ColumnType> types;
  private final PayloadPages pages;
  private final List<Stored> inMemory = new ArrayList<>();
  private long rows;
  private long fingerprint;
  private SpillFile file;

  /**
   * @param memory chooses the memory for a new page, given the number of rows received so far
   */
  public PayloadStore(TaskScope scope, List<ColumnType> types, LongFunction<Memory> memory) {
    this.scope = scope;
    this.types = types;
    pages = new PayloadPages(scope, () -> memory.apply(rows));
    scope.onEviction(this::evict);
  }

  /** Stores all the input, and returns it in the order that it had before any shuffle. */
  public List<Slice> receive(Iterator<Payload> input) {
    record Received(int origin, long position, Slice rows) {}
    List<Received> received = new ArrayList<>();
    while (input.hasNext()) {
      scope.checkCancelled();
      Payload payload = input.next();
      rows += payload.rows();
      fingerprint += payload.fingerprint();
      Slice slice =
          pages.keep(payload).map(copy -> held(payload, copy)).orElseGet(() -> spill(payload));
      received.add(new Received(payload.origin(), payload.position(), slice));
    }
    received.sort(Comparator.comparingInt(Received::origin).thenComparingLong(Received::position));
    return received.stream().map(Received::rows).toList();
  }

  /** The sum of the fingerprints of all the payloads received. */
  public long fingerprint() {
    return fingerprint;
  }

  /** Frees the payloads held in memory. Their slices must not be read again. */
  public void freeMemory() {
    inMemory.clear();
    pages.free();
  }

  Slice spill(Payload payload) {
    Stored stored = new Stored(payload, types);
    write(stored, payload);
    return new Slice(stored, 0, stored.rows);
  }

  private Slice held(Payload payload, Supplier<Payload> copy) {
    Stored stored = new Stored(payload, types);
    stored.source = copy;
    inMemory.add(stored);
    return new Slice(stored, 0, stored.rows);
  }

  private void evict() {
    inMemory.forEach(stored -> write(stored, stored.payload()));
    freeMemory();
  }

  private void write(Stored stored, Payload payload) {
    if (file == null) {
      file = new SpillFile(scope);
    }
    Supplier<byte[]> bytes = file.write(payload.toBytes());
    stored.source = () -> Payload.of(bytes.get());
    stored.runs = stored.runs.stream().filter(run -> run.text().bytes() > 0).toList();
    stored.spilled = true;
  }
}
