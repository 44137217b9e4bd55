package io.gpuscan.spark.internal.resources;

import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.config.EngineChoice;
import io.gpuscan.spark.internal.config.TaskConf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * Owns what an operator holds in one task, and frees it when the task ends, however it ends. It
 * reserves host memory from its task's {@link TaskAccount}. If an iterator that leaves the operator
 * uses the scope, it must do so under the operator's {@link TaskGuard}.
 */
public final class TaskScope implements AutoCloseable {
  private final TaskContext context;
  private final TaskConf conf;
  private final Metrics metrics;
  private final TaskAccount account;
  private final TaskGuard guard;
  private final List<Runnable> evictions = new ArrayList<>();
  private final Map<Engine, HostMemory> hostMemory = new HashMap<>();

  /** Memory that another scope opened, and how much of it was in use when it came here. */
  private final List<HostMemory> inherited = new ArrayList<>();

  private long inheritedBytes;

  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  private volatile Thread worker = Thread.currentThread();
  private final AtomicLong reserved = new AtomicLong();
  private volatile boolean closed;

  public TaskScope(TaskContext context, TaskConf conf, Metrics metrics) {
    this(context, conf, metrics, new Object());
  }

  /**
   * @param operator identifies the operator, to find its guard and for {@link #closeAll}
   */
  public TaskScope(TaskContext context, TaskConf conf, Metrics metrics, Object operator) {
    this.context = context;
    this.conf = conf.beside(SparkEnv.get().memoryManager().storageMemoryUsed());
    this.metrics = metrics;
    account = TaskAccount.of(context);
    guard = account.guardOf(operator);
    account.join(this);
    guard.add(this);
    // If the task ended a moment ago, its listener may have missed this scope.
    TaskGuard.checkRunning(context);
    if (conf.engine() == EngineChoice.GPU) {
      gpu();
    }
  }

  /** Frees what an operator holds in this thread's task, if there is one. */
  public static void closeAll(Object operator) {
    Optional.ofNullable(TaskContext.get())
        .flatMap(context -> TaskAccount.findGuard(context, operator))
        .ifPresent(TaskGuard::closeScopes);
  }

  public TaskGuard guard() {
    return guard;
  }

  public TaskConf conf() {
    return conf;
  }

  public Metrics metrics() {
    return metrics;
  }

  public Optional<SharedGpu> gpu() {
    return SharedGpu.find(conf.engine(), context);
  }

  /** Empty under {@code auto} if the rows are too few to gain from it. */
  public Optional<SharedGpu> gpuFor(long rows) {
    if (conf.engine() == EngineChoice.AUTO && rows < conf.minGpuRows()) {
      return Optional.empty();
    }
    Optional<SharedGpu> gpu = gpu();
    if (gpu.isEmpty() && conf.engine() == EngineChoice.AUTO) {
      metrics.add(Metric.GPU_MISSES, 1);
    }
    return gpu;
  }

  /** Pinned memory if there is a GPU. */
  public HostMemory memoryFor(Optional<SharedGpu> gpu) {
    return memory(gpu.<Engine>map(SharedGpu::engine).orElse(CpuEngine.get()));
  }

  /** Pageable memory. */
  public HostMemory memory() {
    return memory(CpuEngine.get());
  }

  public HostMemory memory(Engine engine) {
    return hostMemory.computeIfAbsent(
        engine, key -> key.openHostMemory(ArrowUtils.rootAllocator()));
  }

  /** Reserves memory, making our other operators spill if need be. Returns how much was granted. */
  public long reserve(long bytes) {
    return take(bytes, true);
  }

  /** Reserves memory without making our other operators spill. Returns how much was granted. */
  public long reserveSpare(long bytes) {
    return take(bytes, false);
  }

  private long take(long bytes, boolean evicts) {
    long granted = account.reserve(this, bytes, evicts);
    reserved.addAndGet(granted);
    return granted;
  }

  public void release(long bytes) {
    long before = reserved.getAndUpdate(held -> held - Math.min(bytes, held));
    account.freeMemory(Math.min(bytes, before));
  }

  /**
   * Registers an action that moves data to disk and releases its memory. It may run whenever the
   * operator is waiting for its input, or for its output to be read.
   */
  public void onEviction(Runnable eviction) {
    evictions.add(eviction);
  }

  /** Evicts only on the operator's own thread, the only one that can be sure that it is waiting. */
  void evict() {
    if (worker == Thread.currentThread()) {
      guard.runIfFree(() -> evictions.forEach(Runnable::run));
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Operators call this between steps, on whichever thread now drives them. */
  public void checkCancelled() {
    worker = Thread.currentThread();
    context.killTaskIfInterrupted();
    TaskGuard.checkRunning(context);
  }

  public void spilled(Metric metric, long bytes) {
    context.taskMetrics().incMemoryBytesSpilled(bytes);
    context.taskMetrics().incDiskBytesSpilled(bytes);
    metrics.add(metric, bytes);
  }

  /**
   * Closes this scope, but leaves its host memory to another, with the buffers that are open in it.
   * The thread must be under the guards of both. The heir makes its own reservation.
   */
  public void closeLeavingMemoryTo(TaskScope heir) {
    reportPeak();
    inherited.addAll(hostMemory.values());
    hostMemory.clear();
    heir.inheritedBytes += inherited.stream().mapToLong(Memory::usedBytes).sum();
    heir.inherited.addAll(inherited);
    inherited.clear();
    close();
  }

  public void onClose(Runnable cleanup) {
    cleanups.push(cleanup);
  }

  @Override
  public void close() {
    closed = true;
    account.leave(this);
    guard.remove(this);
    evictions.clear();
    try {
      while (!cleanups.isEmpty()) {
        cleanups.pop().run();
      }
    } finally {
      reportPeak();
      hostMemory.values().forEach(HostMemory::close);
      hostMemory.clear();
      inherited.forEach(HostMemory::close);
      inherited.clear();
      release(Long.MAX_VALUE);
    }
  }

  private void reportPeak() {
    if (!hostMemory.isEmpty()) {
      metrics.add(
          Metric.PEAK_BYTES,
          inheritedBytes + hostMemory.values().stream().mapToLong(Memory::peakBytes).sum());
    }
  }
}
