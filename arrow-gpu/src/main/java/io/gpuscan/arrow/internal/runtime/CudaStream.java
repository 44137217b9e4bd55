package io.gpuscan.arrow.internal.runtime;

import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import java.util.concurrent.atomic.AtomicLong;

/** A CUDA stream. Its buffers are allocated and freed in stream order. */
public final class CudaStream extends EngineStream {
  private final AtomicLong deviceBytesInUse;
  private long handle;

  CudaStream(long handle, long limitBytes, AtomicLong deviceBytesInUse) {
    super(limitBytes);
    this.handle = handle;
    this.deviceBytesInUse = deviceBytesInUse;
  }

  /** The {@code gs_stream*} that kernels are launched on. */
  public long handle() {
    if (handle == 0) {
      throw new IllegalStateException("A CUDA stream was used after its close.");
    }
    return handle;
  }

  @Override
  public void copy(long from, long to, long bytes) {
    check(RuntimeFunctions.gs_copy(handle(), to, from, bytes));
  }

  @Override
  public void fill(long address, long bytes, byte value) {
    check(RuntimeFunctions.gs_fill(handle(), address, value, bytes));
  }

  @Override
  public void synchronize() {
    check(RuntimeFunctions.gs_stream_synchronize(handle()));
  }

  @Override
  public Buffer upload(long hostAddress, long bytes) {
    Buffer device = allocate(bytes);
    copy(hostAddress, device.address(), bytes);
    return device;
  }

  @Override
  public long[] read(long address, int words) {
    long[] values = new long[words];
    // Wait for the copy, since JNA lets native code see a Java array only during the call.
    check(RuntimeFunctions.gs_copy_and_wait(handle(), values, address, 8L * words));
    return values;
  }

  @Override
  public void write(long[] words, long address) {
    check(RuntimeFunctions.gs_copy_and_wait(handle(), address, words, 8L * words.length));
  }

  /** Makes later work on this stream wait for all that the other has queued so far. */
  public void waitFor(CudaStream other) {
    check(RuntimeFunctions.gs_stream_wait(handle(), other.handle()));
  }

  /** For tests: queues a kernel that traps, after which this process can no longer use CUDA. */
  public void fault() {
    check(RuntimeFunctions.gs_stream_fault(handle()));
  }

  @Override
  Buffer acquireWithinLimit(long bytes) {
    long[] address = new long[1];
    check(RuntimeFunctions.gs_allocate(handle(), bytes, address));
    deviceBytesInUse.addAndGet(bytes);
    return new Buffer(
        address[0],
        bytes,
        () -> {
          deviceBytesInUse.addAndGet(-bytes);
          // A free fails only after a fatal error, which the next wait or the close reports.
          RuntimeFunctions.gs_free(handle, address[0]);
        });
  }

  @Override
  void closed() {
    long last = handle;
    handle = 0;
    check(RuntimeFunctions.gs_stream_close(last));
  }
}
