package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Owns the device memory that packing one table needs, and sends arguments to it with no wait. */
final class CallMemory implements AutoCloseable {
  private final EngineStream stream;
  private final Memory host;
  private final List<Runnable> releases = new ArrayList<>();

  CallMemory(EngineStream stream, Memory host) {
    this.stream = stream;
    this.host = host;
  }

  /** The address of uninitialised device memory. */
  long allocate(long bytes) {
    return own(stream.allocate(bytes));
  }

  /** Queues a copy of some words, and returns its address on the device, or zero for no words. */
  long send(long[] words) {
    if (words.length == 0) {
      return 0;
    }
    long staged = own(host.allocate(8L * words.length));
    for (int i = 0; i < words.length; i++) {
      MemoryUtil.putLong(staged + 8L * i, words[i]);
    }
    return own(stream.upload(staged, 8L * words.length));
  }

  /** Queues a copy of some columns of a table in host memory. */
  Map<Integer, Column> send(Table table, BitSet indices) {
    Map<Integer, Column> columns = table.uploadTo(stream, indices).columns();
    columns.values().forEach(column -> releases.add(column::close));
    return columns;
  }

  /** It waits first, because after a failure a copy may still be using host memory. */
  @Override
  public void close() {
    try {
      stream.synchronize();
    } finally {
      releases.forEach(Runnable::run);
    }
  }

  private long own(Buffer buffer) {
    releases.add(buffer::close);
    return buffer.address();
  }
}
