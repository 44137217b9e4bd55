package io.gpuscan.spark.internal.resources;

import io.gpuscan.spark.internal.interop.Pull;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Keeps an operator's memory from being freed while a thread is working in it.
 *
 * <p>A Python UDF on Spark 3.5, TRANSFORM and {@code RDD.pipe} read their input on a thread of
 * their own, so a task can end while that thread is inside our iterator. An operator therefore
 * takes its guard when the task starts, and does all the work of its iterator in {@link #run}. If a
 * thread is in there when the task ends, that thread frees the operator's scopes as it leaves. The
 * task does not wait for it, since it may be blocked on an input that is closed only later.
 *
 * <p>Work that only the task's own thread can do, such as writing a shuffle, needs no guard.
 */
public final class TaskGuard {
  private final TaskContext context;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<TaskScope> scopes = new CopyOnWriteArrayList<>();

  /** The scopes that are to be closed as soon as no thread is inside. */
  private final List<TaskScope> unwanted = new CopyOnWriteArrayList<>();

  private volatile boolean ended;

  /** The thread that is in {@link #run}, or null. The guard's monitor protects it. */
  private Thread inside;

  TaskGuard(TaskContext context) {
    this.context = context;
  }

  /**
   * The guard of all the scopes that an operator opens in a task. Ask for it when the task starts.
   * Spark runs completion listeners in reverse order, so the operators that read this one then stop
   * their threads before anything is freed.
   */
  public static TaskGuard of(TaskContext context, Object operator) {
    return TaskAccount.of(context).guardOf(operator);
  }

  /**
   * Opens one of Spark's readers in the middle of a task. Having registered late, its completion
   * listener runs early, and frees buffers that another thread may still be reading. So this adds a
   * listener that runs before it, and waits for any read under way.
   */
  public static <T> Iterator<T> openedLate(TaskContext context, Supplier<Iterator<T>> reader) {
    Iterator<T> items = reader.get();
    TaskGuard guard = new TaskGuard(context);
    context.addTaskCompletionListener(
        (TaskCompletionListener)
            task -> {
              guard.end();
              guard.lock.lock();
              guard.lock.unlock();
            });
    return guard.around(items);
  }

  /** Takes each item in {@link #run}. The items must not point into the operator's memory. */
  public <T> Iterator<T> around(Iterator<T> items) {
    return new Pull<>(() -> run(() -> items.hasNext() ? items.next() : null));
  }

  /** Does some of the operator's work, on any thread. It fails if the task has ended. */
  public <T> T run(Supplier<T> work) {
    lock.lock();
    Thread outer = enter(Thread.currentThread());
    try {
      checkRunning(context);
      return work.get();
    } finally {
      enter(outer);
      unlock();
    }
  }

  /**
   * Throws if the task has ended. Just ending the rows could leave a partial partition in Spark's
   * cache.
   */
  static void checkRunning(TaskContext context) {
    if (context.isCompleted()) {
      throw new TaskKilledException("The task ended while another thread was reading its rows.");
    }
  }

  /** Does nothing if another thread is inside. */
  void runIfFree(Runnable work) {
    if (lock.tryLock()) {
      try {
        work.run();
      } finally {
        unlock();
      }
    }
  }

  void add(TaskScope scope) {
    scopes.add(scope);
  }

  void remove(TaskScope scope) {
    scopes.remove(scope);
  }

  /** Closes the scopes that are now open, as soon as no thread is inside. */
  public void closeScopes() {
    unwanted.addAll(scopes);
    closeUnwanted();
  }

  /** The task has ended. */
  void end() {
    ended = true;
    interrupt();
    try {
      closeScopes();
    } finally {
      // Release now even if a thread is inside, or Spark would report the reservation as a leak.
      scopes.forEach(scope -> scope.release(Long.MAX_VALUE));
    }
  }

  private synchronized Thread enter(Thread thread) {
    Thread before = inside;
    inside = thread;
    return before;
  }

  /** Wakes the thread inside, which may be waiting for a shuffle block that will now never come. */
  private synchronized void interrupt() {
    if (inside != null && inside != Thread.currentThread()) {
      inside.interrupt();
    }
  }

  private void unlock() {
    if (ended) {
      unwanted.addAll(scopes);
    }
    lock.unlock();
    closeUnwanted();
  }

  /**
   * If another thread holds the lock, this does nothing. That thread calls it again after
   * unlocking.
   */
  private void closeUnwanted() {
    while (!unwanted.isEmpty() && !lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        closeEach();
      } finally {
        lock.unlock();
      }
    }
  }

  /** Newest first, and all of them even if one fails, as it does after a fatal error of the GPU. */
  private void closeEach() {
    if (!unwanted.isEmpty()) {
      try {
        unwanted.remove(unwanted.size() - 1).close();
      } finally {
        closeEach();
      }
    }
  }
}
