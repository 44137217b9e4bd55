package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.List;

/** Some buffers of host memory, with their reservation from Spark. */
final class HostBuffers implements AutoCloseable {
  private final TaskScope scope;
  private final List<Buffer> buffers;
  private long reserved;

  /** Declines before it takes any memory, if the task cannot spare them all. */
  HostBuffers(Decoder decoder, List<Long> sizes) {
    scope = decoder.scope();
    if (sizes.stream().anyMatch(size -> size < 0 || size > Integer.MAX_VALUE)) {
      throw new Declined(Metric.FILES_OVER_BUDGET, "A column chunk has an impossible size.");
    }
    long wanted = sizes.stream().mapToLong(Long::longValue).sum();
    reserved = wanted <= scope.conf().taskBytes() / 2 ? scope.reserve(wanted) : 0;
    if (reserved < wanted) {
      throw new Declined(Metric.FILES_OVER_BUDGET, "The task cannot spare " + wanted + " bytes.");
    }
    buffers = sizes.stream().map(decoder.host()::allocate).toList();
  }

  long bytes() {
    return reserved;
  }

  Buffer get(int index) {
    return buffers.get(index);
  }

  @Override
  public void close() {
    buffers.forEach(Buffer::close);
    scope.release(reserved);
    reserved = 0;
  }
}
