package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.runtime.CudaEngine;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.util.List;

/**
 * Writes tables as one payload for each bucket, in the format of {@link PayloadLayout}. A bucket's
 * rows keep their order, and both engines write the same bytes.
 */
public interface Packer extends AutoCloseable {
  /** The payloads go to the host memory, which should be the engine's own kind. */
  static Packer on(Engine engine, Packing packing, Memory host) {
    return engine instanceof CudaEngine
        ? new CudaPacker(packing, host)
        : new CpuPacker(packing, host);
  }

  /**
   * The payloads of the buckets that have rows, in order. The next call overwrites them.
   *
   * @param table at least one row, in the memory of the stream's engine. A NULL string is empty.
   * @param origin the input partition that the rows came from
   * @param tallies the sums and counts to add the rows to. They are unchanged if the engine runs
   *     out of memory, so that the call can be retried.
   */
  List<Packed> pack(Table table, int origin, Tallies tallies, EngineStream stream);

  /** Frees the last payloads. */
  @Override
  void close();
}
