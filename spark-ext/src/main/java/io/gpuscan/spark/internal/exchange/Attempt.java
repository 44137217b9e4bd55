package io.gpuscan.spark.internal.exchange;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** One run of a {@link Preparation}, on a thread of its own. */
final class Attempt<T> {
  private static final Set<Attempt<?>> RUNNING = ConcurrentHashMap.newKeySet();

  private final Optional<String> execution;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Thread thread;

  private Attempt(Caller caller, Supplier<T> work) {
    execution = caller.execution();
    thread = caller.newThread(() -> result.completeAsync(work, Runnable::run));
  }

  static <T> Attempt<T> start(Caller caller, Supplier<T> work) {
    Attempt<T> attempt = new Attempt<>(caller, work);
    RUNNING.add(attempt);
    attempt.result.whenComplete((value, failure) -> RUNNING.remove(attempt));
    attempt.thread.start();
    return attempt;
  }

  /**
   * Cancels those that run for one execution of a query. Whoever waits for them gets the reason.
   */
  static void cancelAll(String execution, Supplier<? extends Throwable> reason) {
    RUNNING.stream()
        .filter(attempt -> attempt.execution.equals(Optional.of(execution)))
        .forEach(attempt -> attempt.cancel(reason.get()));
  }

  boolean isFor(Caller caller) {
    return execution.equals(caller.execution());
  }

  T await() throws ExecutionException, InterruptedException {
    return result.get();
  }

  /**
   * Fails the attempt, and interrupts its thread, which then cancels the job that it is waiting
   * for.
   */
  void cancel(Throwable reason) {
    if (result.completeExceptionally(reason)) {
      thread.interrupt();
    }
  }
}
