package io.gpuscan.spark.internal.exchange;

import io.gpuscan.spark.internal.shim.ShuffleCleanup;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/**
 * Does for our shuffles what Spark SQL does for its exchanges within one query: they run side by
 * side, equal ones are shared, and their files are removed when the query ends, if the session asks
 * for that.
 */
public final class QueryShuffles {
  private static final Map<QueryExecution, QueryShuffles> BY_QUERY = new WeakHashMap<>();
  private static final Set<SparkContext> WATCHED = Collections.newSetFromMap(new WeakHashMap<>());
  private static final ThreadLocal<Boolean> STARTING_A_STAGE = ThreadLocal.withInitial(() -> false);

  /** A value that equal plans share for as long as one of them holds this. */
  public record Shared<T>(Object plan, T value) {}

  /** Weak, since a plan can lead back to its query, and would keep it alive. */
  private final List<WeakReference<Shared<?>>> shared = new ArrayList<>();

  private final Set<Integer> ids = ConcurrentHashMap.newKeySet();
  private final Queue<WeakReference<Preparation<?>>> unstarted = new ConcurrentLinkedQueue<>();
  private final SeenPlans startedStages = new SeenPlans();
  private final boolean shares;

  private QueryShuffles(boolean shares) {
    this.shares = shares;
  }

  /** Call this when a window is planned, so that the watcher sees every job of its query start. */
  public static void watch(SparkContext context) {
    synchronized (WATCHED) {
      if (WATCHED.add(context)) {
        context.addSparkListener(new QueryWatcher());
      }
    }
  }

  /** Those of the query that this thread works for. Outside any query, nothing is shared. */
  public static QueryShuffles current(SparkContext context) {
    QueryExecution query = Caller.current(context).query().orElse(null);
    if (query == null) {
      return new QueryShuffles(false);
    }
    watch(context);
    // Commands share nothing: one may run the same plan twice, and change its input in between.
    boolean command = query.analyzed() instanceof Command && query.analyzed().children().isEmpty();
    synchronized (BY_QUERY) {
      return BY_QUERY.computeIfAbsent(query, unused -> new QueryShuffles(!command));
    }
  }

  /** What an equal plan offered earlier, or else the offer. */
  @SuppressWarnings("unchecked")
  public synchronized <T> Shared<T> share(Shared<T> offer) {
    for (WeakReference<Shared<?>> reference : shared) {
      Shared<?> earlier = reference.get();
      if (shares && earlier != null && earlier.plan.equals(offer.plan)) {
        return (Shared<T>) earlier;
      }
    }
    shared.add(new WeakReference<>(offer));
    return offer;
  }

  public RowShuffle register(RowShuffle shuffle) {
    ids.add(shuffle.id());
    return shuffle;
  }

  /** Jobs that start when their result is first wanted, or when that of another preparation is. */
  public <T> Preparation<T> prepare(SparkContext context, Supplier<T> work) {
    return new Preparation<>(this, Caller.current(context), work);
  }

  /**
   * Registers a preparation to start with the others. Skip this if it shares an equal plan's
   * result.
   */
  public void expect(Preparation<?> preparation) {
    unstarted.add(new WeakReference<>(preparation));
  }

  void startAll(Caller caller) {
    for (WeakReference<Preparation<?>> next; (next = unstarted.poll()) != null; ) {
      Optional.ofNullable(next.get()).ifPresent(preparation -> preparation.start(caller));
    }
    for (QueryStageExec stage : caller.query().map(BlockedStages::of).orElse(List.of())) {
      if (startedStages.add(stage)) {
        caller.newThread(() -> start(stage)).start();
      }
    }
  }

  private static void start(QueryStageExec stage) {
    STARTING_A_STAGE.set(true);
    // Errors can be ignored here, since Spark materialises the stage too and sees the same one.
    scala.util.Try.apply(stage::materialize);
  }

  /** Whether this thread exists only to start one stage of a query. */
  static boolean isStartingAStage() {
    return STARTING_A_STAGE.get();
  }

  /** Removes the files of a query that has ended, if its session asks for that. */
  static void clean(QueryExecution query) {
    QueryShuffles ended;
    synchronized (BY_QUERY) {
      ended = BY_QUERY.get(query);
    }
    if (ended != null) {
      ended.ids.forEach(id -> ShuffleCleanup.clean(query, id));
    }
  }
}
