package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.frame.FrameKernels;
import io.gpuscan.arrow.internal.frame.Frames;
import io.gpuscan.arrow.internal.frame.Runs;
import io.gpuscan.arrow.internal.frame.Watch;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.SortedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Composes each kind of window function from the kernels of an engine. */
public final class Evaluator {
  private final SortedRows sorted;
  private final long rows;
  private final Carry carry;
  private final Workspace scratch;
  private final Workspace results;
  private final FrameKernels frameKernels;
  private final FunctionKernels kernels;
  private final EngineStream stream;
  private final Frames frames;

  private Evaluator(
      WindowSpec spec,
      SortedRows sorted,
      Carry carry,
      EngineStream stream,
      Workspace scratch,
      Workspace results,
      Watch boundsWatch) {
    this.sorted = sorted;
    this.rows = sorted.rows();
    this.carry = carry;
    this.stream = stream;
    this.scratch = scratch;
    this.results = results;
    frameKernels = FrameKernels.on(stream);
    kernels = FunctionKernels.on(stream, scratch);
    frames = new Frames(sorted, spec.keys().order(), frameKernels, scratch, boundsWatch);
  }

  /** All columns are in the stream's engine. On the CPU engine they may be paged. */
  public static Evaluated evaluate(
      WindowSpec spec,
      SortedRows sorted,
      Carry carry,
      EngineStream stream,
      Workspace scratch,
      Workspace results) {
    Carry.Span own = new Carry.Span(carry.own().from(), Math.min(carry.own().to(), sorted.rows()));
    List<WindowFunction> functions = spec.functions();
    // One slot for the RANGE bounds and one for each function, to hold its first failing row.
    long[] failures = new long[1 + functions.size()];
    Arrays.fill(failures, Long.MAX_VALUE);
    try (Buffer slots = stream.allocate(8L * failures.length)) {
      stream.write(failures, slots.address());
      IntFunction<Watch> watch =
          slot -> new Watch(own.from(), own.to(), slots.address() + 8L * slot);
      Evaluator evaluator =
          new Evaluator(spec, sorted, carry, stream, scratch, results, watch.apply(0));
      List<Output> outputs = new ArrayList<>();
      spec.outputColumns().forEach(index -> outputs.add(Output.of(sorted.column(index))));
      for (int f = 0; f < functions.size(); f++) {
        outputs.addAll(
            evaluator.outputs(functions.get(f), carry.states().get(f), watch.apply(1 + f)));
      }
      return new Evaluated(
          outputs,
          sorted.edges(),
          sorted.rows(),
          own,
          first(stream.read(slots.address(), failures.length)));
    }
  }

  private static Optional<Evaluated.Failure> first(long[] failures) {
    return IntStream.range(0, failures.length)
        .filter(slot -> failures[slot] != Long.MAX_VALUE)
        .mapToObj(
            slot ->
                new Evaluated.Failure(
                    slot == 0 ? OptionalInt.empty() : OptionalInt.of(slot - 1), failures[slot]))
        .min(Comparator.comparingLong(Evaluated.Failure::row));
  }

  private List<Output> outputs(WindowFunction function, Carry.State state, Watch watch) {
    return function.match(
        ranking -> List.of(Output.of(rank(ranking, watch))),
        value -> List.of(output(value, watch)),
        aggregate ->
            fold(aggregate, carry.counted(), state, watch).stream().map(Output::of).toList(),
        holistic ->
            holistic.match(this::pick, this::countDistinct, this::members).stream()
                .map(Output::of)
                .toList());
  }

  private List<Column> pick(Holistic.Quantiles function) {
    Column counts = results.words(rows);
    List<Column> picked =
        function.quantiles().stream()
            .map(quantile -> results.allocate(function.type(), rows, true))
            .toList();
    HolisticKernels.on(stream, scratch)
        .pick(
            function.quantiles(),
            frames.bounds(function.frame()),
            sorted.column(function.column()),
            counts,
            picked);
    return Stream.concat(Stream.of(counts), picked.stream()).toList();
  }

  private List<Column> countDistinct(Holistic.DistinctCount function) {
    HolisticKernels holistic = HolisticKernels.on(stream, scratch);
    Bounds bounds = frames.bounds(function.frame());
    Column counts = results.words(rows);
    try (Column previous = scratch.words(rows);
        Column next = scratch.words(rows)) {
      Links links = new Links(previous, next);
      holistic.link(bounds, sorted.column(function.column()), function.equality(), links);
      holistic.countDistinct(bounds, links, counts);
    }
    return List.of(counts);
  }

  private List<Column> members(Holistic.Members function) {
    HolisticKernels holistic = HolisticKernels.on(stream, scratch);
    Bounds bounds = frames.bounds(function.frame());
    Column values = sorted.column(function.column());
    Column lower = results.words(rows);
    Column upper = results.words(rows);
    holistic.writeBounds(bounds, lower, upper);
    if (function.equality() == null) {
      return List.of(lower, upper, values);
    }
    Links links = new Links(results.words(rows), results.words(rows));
    holistic.link(bounds, values, function.equality(), links);
    return List.of(lower, upper, links.previous(), links.next(), values);
  }

  private Column rank(Ranking ranking, Watch watch) {
    boolean dense = ranking.kind() == Ranking.Kind.DENSE_RANK;
    Column result = results.allocate(ranking.resultTypes().get(0), rows, false);
    try (Column counts = dense ? scratch.words(rows + 1) : null) {
      if (dense) {
        frameKernels.countPeerEdges(sorted, counts);
      }
      Runs peers = ranking.followsPeers() && !dense ? frames.peers() : null;
      kernels.rank(
          new FunctionKernels.Rank(ranking, frames.keys(), peers, counts, carry, rows, watch),
          result);
    }
    return result;
  }

  private Output output(Value value, Watch watch) {
    Column source = sorted.column(value.column());
    Column positions =
        value
            .choice()
            .match(
                nth -> positions(nth, source),
                extreme -> positions(extreme, watch),
                this::positions);
    Column fallback = value.fallback().isEmpty() ? null : sorted.column(value.fallback().get(0));
    return new Output(source, positions, fallback);
  }

  /** Folds over all the rows, witnesses included, since they stand in for other tasks' rows. */
  private Column positions(Value.Extreme extreme, Watch watch) {
    Aggregate selection =
        new Aggregate(
            MonoidSpec.selection(extreme.max()),
            extreme.frame(),
            List.of(extreme.by()),
            List.of(ColumnType.INT64),
            false);
    return fold(selection, Carry.NONE.counted(), null, watch).get(0);
  }

  private Column positions(Value.Lagged lagged) {
    Column chosen = results.words(rows);
    kernels.choose(
        new FunctionKernels.Choice(
            frames.bounds(Frame.WHOLE), 0, false, null, null, sorted.column(lagged.offsets())),
        chosen);
    return chosen;
  }

  private Column positions(Value.Nth nth, Column source) {
    Column chosen = results.words(rows);
    boolean skips = nth.ignoreNulls() && source.isNullable();
    try (Column counts = skips ? scratch.words(rows + 1) : null;
        Column values = skips ? scratch.words(rows) : null) {
      if (skips) {
        frameKernels.listValues(source, rows, counts, values);
      }
      kernels.choose(
          new FunctionKernels.Choice(
              frames.bounds(nth.frame()), nth.n(), nth.fromEnd(), counts, values, null),
          chosen);
    }
    return chosen;
  }

  private List<Column> fold(
      Aggregate aggregate, Carry.Span counted, Carry.State state, Watch watch) {
    FunctionKernels.Fold fold;
    if (state != null && state.isWholeFrame()) {
      fold = FunctionKernels.Fold.CONSTANT;
    } else {
      fold =
          aggregate.frame().startsAtKeyEdge()
              ? FunctionKernels.Fold.RUNNING
              : FunctionKernels.Fold.SLIDING;
    }
    List<Column> columns =
        aggregate.resultTypes().stream().map(type -> results.allocate(type, rows, true)).toList();
    kernels.fold(
        new FunctionKernels.Folding(
            aggregate,
            fold,
            frames.bounds(aggregate.frame()),
            aggregate.arguments().stream().map(sorted::column).toList(),
            counted,
            state == null ? new long[Monoid.MAX_WORDS] : state.words(),
            watch),
        columns);
    return columns;
  }
}
