package io.gpuscan.spark.internal.resources;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.util.TaskCompletionListener;

/**
 * What all of our operators in one task have reserved from Spark. Together they keep within one
 * budget, and they give memory back when Spark's own operators need it.
 */
final class TaskAccount extends MemoryConsumer {
  private static final Map<TaskContext, TaskAccount> OPEN = new ConcurrentHashMap<>();

  private final TaskContext context;
  private final Map<Object, TaskGuard> guards = new ConcurrentHashMap<>();
  private final List<TaskScope> scopes = new CopyOnWriteArrayList<>();

  /**
   * The scope that is asking for memory now. It is in the middle of a step, so it cannot be
   * evicted.
   */
  private volatile TaskScope asking;

  private long peak;

  private TaskAccount(TaskContext context) {
    super(context.taskMemoryManager(), context.taskMemoryManager().getTungstenMemoryMode());
    this.context = context;
  }

  /** The task's account, which is opened on first use. It fails if the task has ended. */
  static TaskAccount of(TaskContext context) {
    TaskAccount opened = new TaskAccount(context);
    TaskAccount account = OPEN.putIfAbsent(context, opened);
    if (account == null) {
      account = opened;
      context.addTaskCompletionListener(
          (TaskCompletionListener)
              ended -> {
                OPEN.remove(context);
                context.taskMetrics().incPeakExecutionMemory(opened.peak);
              });
    }
    TaskGuard.checkRunning(context);
    return account;
  }

  /** Empty if the operator has not started in this task. */
  static Optional<TaskGuard> findGuard(TaskContext context, Object operator) {
    return Optional.ofNullable(OPEN.get(context)).map(account -> account.guards.get(operator));
  }

  TaskGuard guardOf(Object operator) {
    TaskGuard opened = new TaskGuard(context);
    TaskGuard guard = guards.putIfAbsent(operator, opened);
    if (guard != null) {
      return guard;
    }
    context.addTaskCompletionListener((TaskCompletionListener) ended -> opened.end());
    return opened;
  }

  void join(TaskScope scope) {
    scopes.add(scope);
  }

  void leave(TaskScope scope) {
    scopes.remove(scope);
  }

  /** Returns how much was granted. With {@code evicts}, the other scopes make room if they must. */
  long reserve(TaskScope scope, long bytes, boolean evicts) {
    long budget = scope.conf().taskBytes();
    asking = scope;
    try {
      if (evicts) {
        spill(getUsed() + bytes - budget, this);
      }
      long wanted = Math.min(bytes, budget - getUsed());
      long granted = wanted > 0 ? acquireMemory(wanted) : 0;
      peak = Math.max(peak, getUsed());
      return granted;
    } finally {
      asking = null;
    }
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    long before = getUsed();
    for (TaskScope scope : scopes) {
      if (scope != asking && before - getUsed() < size) {
        scope.evict();
      }
    }
    return before - getUsed();
  }
}
