package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.Memory;

/** The host memory that a packer writes to. It is reused, so that it stays in the cache. */
final class PayloadBuffer implements AutoCloseable {
  private final Memory host;
  private Buffer buffer = Buffer.borrowed(0, 0);

  PayloadBuffer(Memory host) {
    this.host = host;
  }

  /** The address of at least this many bytes, whose contents are undefined. */
  long reserve(long bytes) {
    if (buffer.isClosed() || bytes > buffer.size()) {
      buffer.close();
      buffer = host.allocate(bytes + bytes / 16);
    }
    return buffer.address();
  }

  @Override
  public void close() {
    buffer.close();
  }
}
