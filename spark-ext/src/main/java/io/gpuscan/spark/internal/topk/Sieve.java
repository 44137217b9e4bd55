package io.gpuscan.spark.internal.topk;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.Optional;

/**
 * Drops the rows of a task that enough others of their key are known to precede. It may keep a row
 * that loses, and never drops one that could win or tie.
 *
 * <p>Which rows stay depends only on the tables that it is shown and on its budget, so a retry that
 * has the same ones keeps the same rows.
 */
public final class Sieve {
  /** More keys would miss the cache for each row, which costs about what a dropped row saves. */
  private static final int MAX_KEYS = 1 << 17;

  private static final long MAX_BYTES = 16 << 20;

  /** Up to this many keys fit a core's own cache, so sifting pays with fewer rows dropped. */
  private static final int CACHED_KEYS = 1 << 14;

  /**
   * A trial is a stretch of sifting, after which {@link #judge} decides whether it paid. It lasts
   * until it has seen this many times the rows that its keys may keep.
   */
  private static final int WARM_UP = 4;

  /** After a trial that did not pay, this many times its rows pass without being sifted. */
  private static final int PAUSE = 32;

  /**
   * Losers are removed only if they are over one row in this many. Removing them copies every row
   * that stays, which costs more than shuffling a few losers.
   */
  private static final int COMPACTS_ABOVE_ONE_IN = 8;

  private final TopK top;
  private final OrderPrefix order;
  private final KeyNumbers keys;
  private final Leaders leaders;
  private final long[] prefix;
  private final long[] words;
  private final int[] keyOf;
  private final int[] kept;
  private long seen;
  private long dropped;
  private long paused;

  private Sieve(TopK top, OrderPrefix order, KeyNumbers keys, int maxKeys, int rows) {
    this.top = top;
    this.order = order;
    this.keys = keys;
    leaders = new Leaders(top, order.words(), maxKeys);
    prefix = new long[order.words()];
    words = new long[rows];
    keyOf = new int[rows];
    kept = new int[rows];
  }

  /**
   * Empty if the window has no order, or the limit is too large for the budget.
   *
   * @param budget the bytes that it may use for keys, whatever is granted
   * @param rows the most that a table will have
   */
  public static Optional<Sieve> open(
      TopK top, WindowSpec spec, long budget, int rows, TaskScope scope) {
    if (spec.keys().order().isEmpty()) {
      return Optional.empty();
    }
    OrderPrefix order = new OrderPrefix(spec.keys().order(), spec.columns());
    long bytes = Math.min(MAX_BYTES, budget);
    long stringBytes = bytes / 4;
    long bytesPerKey = KeyNumbers.bytesPerKey(spec) + Leaders.bytesPerKey(top, order.words());
    int maxKeys = (int) Math.min(MAX_KEYS, (bytes - stringBytes) / bytesPerKey);
    if (maxKeys == 0) {
      return Optional.empty();
    }
    scope.reserveSpare(bytes + (long) (Long.BYTES + 2 * Integer.BYTES) * rows);
    KeyNumbers keys = new KeyNumbers(spec, maxKeys, stringBytes, scope.memory());
    return Optional.of(new Sieve(top, order, keys, maxKeys, rows));
  }

  /** How many of the next rows should not be sifted. Report those that pass to {@link #skip}. */
  public long pausedRows() {
    return paused;
  }

  public void skip(int rows) {
    paused -= rows;
  }

  /**
   * Removes losing rows from the table, keeps the order of the rest, and returns how many it
   * removed. Call it only when {@link #pausedRows} is not positive.
   *
   * @param sifted how many leading rows an earlier call kept. They are not counted again.
   */
  public int sift(TableBuilder builder, int sifted) {
    int rows = builder.rows();
    Table table = builder.table();
    keys.assign(table, words, keyOf);
    leaders.reserve(keys.size());
    order.firstWords(table, words);
    int listed = shortlist(rows);
    enter(table, listed, sifted);
    int count = recheck(table, listed);
    judge(rows - sifted, rows - count);
    if (rows - count <= rows / COMPACTS_ABOVE_ONE_IN) {
      return 0;
    }
    builder.retain(kept, count);
    return rows - count;
  }

  /** Lists the rows whose first word does not already lose. */
  private int shortlist(int rows) {
    int count = 0;
    for (int row = 0; row < rows; row++) {
      kept[count] = row;
      count += keyOf[row] != KeyNumbers.UNKNOWN && leaders.beat(keyOf[row], words[row]) ? 0 : 1;
    }
    return count;
  }

  /**
   * Adds the listed rows to the leaders. It starts from whichever end sorts first, or on a sorted
   * input every row would displace a leader.
   */
  private void enter(Table table, int listed, int sifted) {
    int first = 0;
    while (first < listed && kept[first] < sifted) {
      first++;
    }
    boolean backward =
        first < listed && Long.compareUnsigned(words[kept[listed - 1]], words[kept[first]]) < 0;
    for (int i = 0; i < listed - first; i++) {
      int row = kept[backward ? listed - 1 - i : first + i];
      int key = keyOf[row];
      if (key != KeyNumbers.UNKNOWN && !leaders.beat(key, words[row])) {
        leaders.add(key, prefix(table, row));
      }
    }
  }

  /** Drops the listed rows that have lost by now. */
  private int recheck(Table table, int listed) {
    int count = 0;
    for (int i = 0; i < listed; i++) {
      int row = kept[i];
      int key = keyOf[row];
      boolean lost =
          key != KeyNumbers.UNKNOWN
              && (leaders.beat(key, words[row])
                  || (prefix.length > 1 && leaders.beat(key, prefix(table, row))));
      if (!lost) {
        kept[count++] = row;
      }
    }
    return count;
  }

  private long[] prefix(Table table, int row) {
    if (prefix.length == 1) {
      prefix[0] = words[row];
    } else {
      order.write(table, row, prefix);
    }
    return prefix;
  }

  /**
   * Ends the trial when a table drops too few rows to pay for sifting. If the trial paid as a
   * whole, the input has probably moved on to other keys, so a new trial starts at once. Otherwise
   * sifting pauses.
   */
  private void judge(int rows, int lost) {
    seen += rows;
    dropped += lost;
    boolean warm = keys.isFull() || seen >= (long) WARM_UP * top.limit() * keys.size();
    if (warm && !pays(lost, rows)) {
      paused = pays(dropped, seen) ? 0 : PAUSE * seen;
      seen = 0;
      dropped = 0;
      keys.clear();
      leaders.clear();
    }
  }

  private boolean pays(long lost, long rows) {
    return lost >= rows / (keys.size() <= CACHED_KEYS ? 4.0 : 2.0);
  }
}
