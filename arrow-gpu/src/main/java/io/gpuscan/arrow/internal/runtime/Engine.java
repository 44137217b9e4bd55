package io.gpuscan.arrow.internal.runtime;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Where kernels run. Engines are thread-safe and live as long as the JVM. */
public sealed interface Engine permits CpuEngine, CudaEngine {
  String description();

  /** Host memory that this engine copies fastest, accounted to a child of the allocator. */
  HostMemory openHostMemory(BufferAllocator allocator);

  /**
   * Memory of the kind that {@link #openHostMemory} gives, as an Arrow buffer that may outlive
   * every stream.
   */
  ArrowBuf allocateArrow(BufferAllocator allocator, long bytes);

  /** A stream whose open buffers may total at most the limit. */
  EngineStream openStream(long limitBytes);

  /** Memory now held by open buffers, pooled host memory included. Zero when idle. */
  long bytesInUse();
}
