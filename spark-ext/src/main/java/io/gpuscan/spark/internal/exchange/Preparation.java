package io.gpuscan.spark.internal.exchange;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/**
 * The jobs that a window must run before its own tasks are known. Spark asks one window after
 * another for its partitions, so the first to be asked starts the preparations of the whole query.
 * They then share the cluster, as the map stages of Spark's own exchanges do.
 */
public final class Preparation<T> {
  private final QueryShuffles query;
  private final Caller builder;
  private final Supplier<T> work;
  private Attempt<T> attempt;
  private Attempt<T> lastFailed;

  Preparation(QueryShuffles query, Caller builder, Supplier<T> work) {
    this.query = query;
    this.builder = builder;
    this.work = work;
  }

  /** Waits for the result. After a failure, the next action tries again. */
  public T get() {
    // Prefer the thread that built this. A large union asks from a pool of threads, which do not
    // know which query they work for.
    Caller caller = builder.query().isPresent() ? builder : Caller.current(builder.context());
    while (true) {
      Attempt<T> current = start(caller);
      query.startAll(caller);
      try {
        return current.await();
      } catch (InterruptedException interrupted) {
        current.cancel(interrupted);
        forget(current);
        throw Scala.<RuntimeException>raise(interrupted);
      } catch (ExecutionException failed) {
        forget(current);
        if (current.isFor(caller)) {
          throw Scala.<RuntimeException>raise(failed.getCause());
        }
        // The failure belonged to an earlier action, so try again for this one.
      }
    }
  }

  synchronized Attempt<T> start(Caller caller) {
    if (attempt == null) {
      attempt = hasFailedFor(caller) ? lastFailed : Attempt.start(caller, work);
    }
    return attempt;
  }

  /**
   * Several threads of one query may ask in turn. If a later one ran the jobs again, nothing would
   * cancel them. Any thread but our own may carry the id of a query that ended long ago, so for
   * those the query must still be running.
   */
  private boolean hasFailedFor(Caller caller) {
    return lastFailed != null
        && lastFailed.isFor(caller)
        && (caller.query().isPresent() || QueryShuffles.isStartingAStage());
  }

  private synchronized void forget(Attempt<T> failed) {
    if (attempt == failed) {
      attempt = null;
      lastFailed = failed;
    }
  }
}
