package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.parquet.LocatedPages;
import io.gpuscan.arrow.internal.parquet.PageKernels;
import io.gpuscan.arrow.internal.parquet.PageLayout;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.spark.internal.config.EngineChoice;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.SharedGpu;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.vectors.DecodedTable;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The engine that decodes one file, with a stream and a share of the device that last until the
 * scope is closed. It takes no turn on the GPU, so it may wait for the file or for Spark meanwhile.
 */
public final class Decoder {
  private static volatile PageKernels hostKernels;

  private final TaskScope scope;
  private final Engine engine;
  private final PageKernels kernels;
  private final long shareBytes;
  private final HostMemory host;
  private final EngineStream stream;

  private Decoder(TaskScope scope, Engine engine, PageKernels kernels, long shareBytes) {
    this.scope = scope;
    this.engine = engine;
    this.kernels = kernels;
    this.shareBytes = shareBytes;
    host = scope.memory(engine);
    stream = engine.openStream(shareBytes);
    scope.onClose(stream::close);
  }

  /** For tests: lets the CPU engine of this JVM read with the host build of the decoders. */
  public static void useOnCpu(PageKernels hostBuild) {
    hostKernels = hostBuild;
  }

  /** Whether any task could have a decoder under this setting. */
  public static boolean isPossibleOn(EngineChoice choice) {
    return choice != EngineChoice.CPU || hostKernels != null;
  }

  /** Declines if there is no GPU, or if other tasks have all of its memory for reading. */
  static Decoder open(TaskScope scope) {
    TaskConf conf = scope.conf();
    Optional<SharedGpu> found = scope.gpu();
    PageKernels onHost = hostKernels;
    if (found.isEmpty() && onHost != null) {
      return new Decoder(
          scope, CpuEngine.get(), onHost, Math.min(conf.taskBytes(), conf.engineLimitBytes()));
    }
    SharedGpu gpu =
        found.orElseThrow(() -> new Declined(Metric.FILES_WITH_NO_GPU, "There is no GPU."));
    long share = (long) (gpu.bytesForReading() / Math.ceil(conf.pool().tasks()));
    if (!gpu.reserveForReading(share)) {
      throw new Declined(Metric.FILES_OVER_BUDGET, "Other tasks have the device's memory.");
    }
    scope.onClose(() -> gpu.releaseFromReading(share));
    return new Decoder(
        scope, gpu.engine(), PageKernels.cuda(), Math.min(share, conf.engineLimitBytes()));
  }

  TaskScope scope() {
    return scope;
  }

  Metrics metrics() {
    return scope.metrics();
  }

  HostMemory host() {
    return host;
  }

  /** The device memory for pages. The rest of its share is for one table of decoded rows. */
  long bytesForPages() {
    return shareBytes / 4 * 3;
  }

  /** For the pages that the host decompresses. */
  long bytesForExpanding() {
    return scope.conf().taskBytes() / 8;
  }

  /** What is left of its share now, less some room for lists of columns and for padding. */
  long freeBytes() {
    return shareBytes - shareBytes / 32 - stream.usedBytes();
  }

  LocatedPages locate(PageLayout layout) {
    LocatedPages pages =
        metrics()
            .timed(
                Metric.DECODE_TIME,
                () -> whenIdle(() -> new LocatedPages(layout, kernels, stream)));
    metrics().add(Metric.UPLOADED_PAGE_BYTES, pages.uploadedBytes());
    return pages;
  }

  /** Empty if the strings are longer than the limit. */
  Optional<DecodedTable> decode(LocatedPages pages, int from, int rows, long maxTextBytes) {
    return metrics()
        .timed(Metric.DECODE_TIME, () -> pages.decode(from, rows, maxTextBytes))
        .map(table -> new DecodedTable(table, engine, stream, scope));
  }

  /**
   * Waits for the stream even after a failure, since the host memory that it copies is freed next.
   */
  private LocatedPages whenIdle(Supplier<LocatedPages> work) {
    try {
      return work.get();
    } finally {
      stream.synchronize();
    }
  }
}
