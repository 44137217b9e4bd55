package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.Search;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Walks sorted samples, and cuts them into even shares. A value that fills more than a share is set
 * apart between two cuts, and is then cut by the keys of the next level, if there is one.
 */
final class CutChooser {
  /**
   * One way to cut: by the first {@code depth} keys, and perhaps by origin. The levels go from
   * coarse to fine, such as between keys and then inside one. The seam is what their cuts leave.
   */
  record Level(int depth, Cut.Seam seam, boolean byOrigin) {}

  /**
   * The fractions of a share that minor cuts set apart on each side of a cut inside a key, so that
   * the neighbouring task can read just those rows as its halo.
   */
  record Margins(double before, double after) {}

  private final WindowSpec spec;
  private final List<SortKey> keys;
  private final Table sorted;
  private final List<Level> levels;
  private final Margins margins;
  private final KeyRows bounds;
  private final List<Cut> cuts = new ArrayList<>();
  private double share;

  private CutChooser(
      WindowSpec spec, Table sorted, List<Level> levels, Margins margins, KeyRows bounds) {
    this.spec = spec;
    this.keys = spec.keys().all();
    this.sorted = sorted;
    this.levels = levels;
    this.margins = margins;
    this.bounds = bounds;
  }

  /** The samples are payloads of {@link KeySample}. Empty if they give no place to cut. */
  static Optional<Cuts> choose(
      WindowSpec spec,
      List<byte[]> samples,
      List<Level> levels,
      Margins margins,
      SortedMap<Integer, Integer> sharesByBucket,
      Memory memory) {
    List<Payload> payloads = KeySample.payloadsOf(samples);
    int rows = payloads.stream().mapToInt(Payload::rows).sum();
    if (rows == 0) {
      return Optional.empty();
    }
    List<SortKey> keys = new ArrayList<>(spec.keys().all());
    keys.add(0, SortKey.ascending(spec.columns().size() + KeySample.BUCKET));
    keys.add(SortKey.ascending(spec.columns().size() + KeySample.ORIGIN));
    // Bound the number of cuts: on each level, a sample gives at most two, and only a few samples
    // for each share give any.
    long shares = sharesByBucket.values().stream().mapToLong(count -> count + 1).sum();
    KeyRows bounds =
        new KeyRows(spec, memory, (int) (Math.min(rows, 4 * shares) * 2 * levels.size()), 0);
    try (TableBuilder chosen = bounds.builder();
        TableBuilder all =
            new TableBuilder(memory, KeyRows.types(spec, KeySample.EXTRA_COLUMNS), rows);
        Workspace workspace = Workspace.in(memory)) {
      payloads.forEach(payload -> payload.appendTo(all));
      CutChooser chooser =
          new CutChooser(
              spec, KeySorter.sort(all.table(), keys, workspace), levels, margins, bounds);
      SortedMap<Integer, Cuts.Range> ranges = chooser.cutBuckets(sharesByBucket);
      return ranges.isEmpty()
          ? Optional.empty()
          : Optional.of(new Cuts(Payload.bytesOf(chosen.table(), 0), chooser.cuts, ranges));
    }
  }

  private SortedMap<Integer, Cuts.Range> cutBuckets(SortedMap<Integer, Integer> sharesByBucket) {
    SortedMap<Integer, Cuts.Range> ranges = new TreeMap<>();
    sharesByBucket.forEach(
        (bucket, shares) -> {
          int from = Search.first(0, sorted.rows(), row -> extra(KeySample.BUCKET, row) >= bucket);
          int to = Search.first(from, sorted.rows(), row -> extra(KeySample.BUCKET, row) > bucket);
          int first = cuts.size();
          share = (double) weight(from, to) / shares;
          cut(from, to, 0);
          if (cuts.size() > first) {
            ranges.put(bucket, new Cuts.Range(first, cuts.size(), first + ranges.size()));
          }
        });
    return ranges;
  }

  private void cut(int from, int to, int height) {
    Level level = levels.get(height);
    boolean inKey = level.seam != Cut.Seam.NOTHING;
    // The minor cuts still to be made in this share, each as the weight at which it is due.
    Deque<Double> minors = minors(inKey, false);
    double weight = 0;
    for (int start = from, end; start < to; start = end) {
      end = start + 1;
      while (end < to && !differ(level, start, end)) {
        end++;
      }
      long more = weight(start, end);
      int origin = level.byOrigin ? (int) extra(KeySample.ORIGIN, start) : Cut.BEFORE_ALL;
      if (more > share && !level.byOrigin) {
        add(start, new Cut(level.depth, Cut.BEFORE_ALL, level.seam, false));
        if (height + 1 < levels.size()) {
          cut(start, end, height + 1);
        }
        add(start, new Cut(level.depth, Cut.AFTER_ALL, level.seam, false));
        minors = minors(inKey, true);
        weight = 0;
        continue;
      }
      if (weight >= share) {
        add(start, new Cut(level.depth, origin, level.seam, false));
        minors = minors(inKey, true);
        weight = 0;
      } else if (!minors.isEmpty() && weight >= minors.peek()) {
        add(start, new Cut(level.depth, origin, level.seam, true));
        minors.pop();
      }
      weight += more;
    }
  }

  private Deque<Double> minors(boolean inKey, boolean afterCut) {
    Deque<Double> due = new ArrayDeque<>();
    if (inKey && afterCut && margins.after > 0) {
      due.add(share * margins.after);
    }
    if (inKey && margins.before > 0) {
      due.add(share * (1 - margins.before));
    }
    return due;
  }

  private void add(int row, Cut cut) {
    bounds.add(sorted, row, Integer.MAX_VALUE);
    cuts.add(cut);
  }

  private boolean differ(Level level, int a, int b) {
    return SortKey.compare(keys.subList(0, level.depth), sorted, a, sorted, b) != 0
        || (level.byOrigin && extra(KeySample.ORIGIN, a) != extra(KeySample.ORIGIN, b));
  }

  private long weight(int from, int to) {
    long weight = 0;
    for (int row = from; row < to; row++) {
      weight += extra(KeySample.WEIGHT, row);
    }
    return weight;
  }

  private long extra(int column, int row) {
    return sorted.column(spec.columns().size() + column).bits(row);
  }
}
