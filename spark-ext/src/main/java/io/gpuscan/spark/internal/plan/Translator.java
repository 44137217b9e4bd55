package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.Ranking;
import io.gpuscan.arrow.internal.function.Value;
import io.gpuscan.arrow.internal.function.WindowFunction;
import io.gpuscan.arrow.internal.monoid.Bitwise;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shortcut.DecimalMean;
import io.gpuscan.sql.internal.window.BuiltinAggregate;
import io.gpuscan.sql.internal.window.HolisticCall;
import io.gpuscan.sql.internal.window.MonoidAggregate;
import io.gpuscan.sql.internal.window.VaryingLag;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileDisc;
import org.apache.spark.sql.catalyst.expressions.aggregate.Product;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;

/** Turns one window expression, ours or Spark's, into the engines' functions. */
final class Translator {
  /** Spark's average does not check its sum, so ours must have the digits never to overflow. */
  private static final int MAX_AVERAGE_PRECISION = 28;

  private final WindowExpression window;
  private final ToIntFunction<Expression> columns;
  private final SQLConf conf;

  /** The function gives each argument its column. */
  Translator(WindowExpression window, ToIntFunction<Expression> columns, SQLConf conf) {
    this.window = window;
    this.columns = argument -> columns.applyAsInt(asStored(argument));
    this.conf = conf;
  }

  static Expression function(WindowExpression call) {
    return call.windowFunction() instanceof AggregateExpression aggregate
        ? aggregate.aggregateFunction()
        : call.windowFunction();
  }

  Translation translate() throws Unsupported {
    if (window.windowFunction() instanceof AggregateExpression aggregate
        && (aggregate.isDistinct() || aggregate.filter().isDefined())) {
      throw new Unsupported(
          "DISTINCT and FILTER are not accelerated",
          "Use gpu_count_distinct to count distinct values, and if(condition, x, NULL) in place of FILTER");
    }
    Expression function =
        function(window) instanceof BuiltinAggregate ours ? ours.builtin() : function(window);
    if (function instanceof Average average) {
      return average(average);
    } else if (MomentTranslator.takes(function)) {
      return new MomentTranslator((DeclarativeAggregate) function, this).translate();
    } else if (PandasTranslator.takes(function)) {
      return new PandasTranslator(function, this).translate();
    }
    Optional<Translation> holistic = holistic(function);
    if (holistic.isPresent()) {
      return holistic.get();
    }
    Optional<WindowFunction> found = ranking(function);
    if (found.isEmpty()) {
      found = value(function);
    }
    return Translation.of(found.isPresent() ? found.get() : aggregate(function), window.dataType());
  }

  private Optional<Translation> holistic(Expression function) throws Unsupported {
    if (function instanceof HolisticCall ours) {
      return Optional.of(
          switch (ours.kind()) {
            case MEDIAN -> new PercentileTranslator(ours.builtin(), frame(), columns).translate();
            case COUNT_DISTINCT ->
                new CollectionTranslator(frame(), columns).distinctCount(ours.value());
            case SET_SIZE -> new CollectionTranslator(frame(), columns).setSize(ours.builtin());
          });
    } else if (function instanceof Percentile
        || function instanceof PercentileDisc
        || function instanceof ApproximatePercentile) {
      return Optional.of(new PercentileTranslator(function, frame(), columns).translate());
    } else if (function instanceof CollectList || function instanceof CollectSet) {
      return Optional.of(new CollectionTranslator(frame(), columns).collection(function));
    }
    return Optional.empty();
  }

  private Optional<WindowFunction> ranking(Expression function) throws Unsupported {
    long limit = conf.ansiEnabled() ? Integer.MAX_VALUE : Long.MAX_VALUE;
    if (function instanceof NTile tiles) {
      return Optional.of(
          new Ranking(Ranking.Kind.NTILE, (Integer) FrameTranslator.constant(tiles.buckets())));
    }
    Map<Class<?>, Ranking.Kind> kinds =
        Map.of(
            RowNumber.class, Ranking.Kind.ROW_NUMBER,
            Rank.class, Ranking.Kind.RANK,
            DenseRank.class, Ranking.Kind.DENSE_RANK,
            PercentRank.class, Ranking.Kind.PERCENT_RANK,
            CumeDist.class, Ranking.Kind.CUME_DIST);
    return Optional.ofNullable(kinds.get(function.getClass()))
        .map(kind -> new Ranking(kind, limit));
  }

  private Optional<WindowFunction> value(Expression function) throws Unsupported {
    Value.Choice choice;
    List<Integer> fallback = List.of();
    if (function instanceof FrameLessOffsetWindowFunction shift) {
      choice = shifted((Integer) FrameTranslator.constant(shift.offset()), shift.ignoreNulls());
      fallback = fallback(shift.children().apply(2));
    } else if (function instanceof VaryingLag lag) {
      choice = new Value.Lagged(columns.applyAsInt(lag.offset()));
      fallback = fallback(lag.fallback());
    } else if (function instanceof NthValue nth) {
      choice =
          new Value.Nth(
              frame(), (Integer) FrameTranslator.constant(nth.offset()), false, nth.ignoreNulls());
    } else if (function instanceof First first) {
      choice = new Value.Nth(frame(), 1, false, first.ignoreNulls());
    } else if (function instanceof Last last) {
      choice = new Value.Nth(frame(), 1, true, last.ignoreNulls());
    } else if (PandasTranslator.isLastNonNull(function)) {
      choice = new Value.Nth(frame(), 1, true, true);
    } else if (function instanceof MaxMinBy by) {
      choice = extreme(by.orderingExpr(), by instanceof MaxBy);
    } else if ((function instanceof Max || function instanceof Min)
        && stored(function.dataType()) == ColumnType.BYTES) {
      choice = extreme(function.children().head(), function instanceof Max);
    } else {
      return Optional.empty();
    }
    return Optional.of(new Value(columns.applyAsInt(function.children().head()), fallback, choice));
  }

  private List<Integer> fallback(Expression absent) {
    return absent instanceof Literal literal && literal.value() == null
        ? List.of()
        : List.of(columns.applyAsInt(absent));
  }

  /** An offset of zero is the current row, even with IGNORE NULLS. */
  private static Value.Choice shifted(long offset, boolean ignoreNulls) {
    if (!ignoreNulls || offset == 0) {
      return new Value.Nth(
          new Frame(new Bound.Rows(offset), new Bound.Rows(offset)), 1, false, false);
    }
    Frame side =
        offset < 0
            ? new Frame(Bound.KEY_EDGE, new Bound.Rows(-1))
            : new Frame(new Bound.Rows(1), Bound.KEY_EDGE);
    return new Value.Nth(side, Math.abs(offset), offset < 0, true);
  }

  private Value.Choice extreme(Expression by, boolean max) throws Unsupported {
    if (!Encoding.isSortable(by.dataType())) {
      throw new Unsupported(
          "comparing values of type " + by.dataType().sql() + " is not accelerated",
          "Compare a number, a date, a timestamp or a string with no collation, and use max_by or min_by to get the value that goes with it");
    }
    return new Value.Extreme(frame(), columns.applyAsInt(by), max);
  }

  private Aggregate aggregate(Expression function) throws Unsupported {
    List<Expression> arguments = list(function.children());
    if (function instanceof MonoidAggregate ours) {
      return fold(ours.operation(), reals(ours.arguments()), ours.dataType(), false);
    } else if (function instanceof Sum sum) {
      return sum(sum, sum.dataType());
    } else if (function instanceof Product) {
      return fold(MonoidSpec.of(MonoidType.PRODUCT), reals(arguments), function.dataType(), false);
    } else if (function instanceof Max || function instanceof Min) {
      return fold(
          MonoidSpec.extreme(stored(function.dataType()).isReal(), function instanceof Max),
          arguments,
          function.dataType(),
          false);
    } else if (function instanceof Count) {
      return count(arguments);
    } else if (function instanceof BitAggregate) {
      Bitwise.Gate gate =
          function instanceof BitAndAgg
              ? Bitwise.Gate.AND
              : function instanceof BitOrAgg ? Bitwise.Gate.OR : Bitwise.Gate.XOR;
      return fold(MonoidSpec.bitwise(gate), arguments, function.dataType(), false);
    }
    throw noFasterForm(function);
  }

  private static Unsupported noFasterForm(Expression function) {
    if (function instanceof PythonFuncExpression) {
      return new Unsupported(
          "a pandas UDF runs in Python, which the extension cannot speed up",
          "Use a built-in or gpu_ function if one gives the same result");
    } else if (function instanceof UserDefinedExpression) {
      return new Unsupported(
          "the extension cannot speed up a user-defined aggregate",
          "Use a built-in or gpu_ function if one gives the same result");
    }
    return new Unsupported(
        "the extension has no faster form of this function",
        switch (function.prettyName()) {
          case "approx_count_distinct" -> "Use gpu_count_distinct, which is exact";
          case "listagg", "string_agg" -> "Use array_join(collect_list(x) OVER (...), separator)";
          default -> "If it is slow, give it fewer rows or a narrower frame";
        });
  }

  Aggregate count(List<Expression> arguments) throws Unsupported {
    List<Expression> nullable = arguments.stream().filter(Expression::nullable).toList();
    if (nullable.size() > Monoid.MAX_ARGUMENTS) {
      Expression complete =
          nullable.stream().<Expression>map(IsNotNull::new).reduce(And::new).orElseThrow();
      nullable =
          List.of(new If(complete, Trees.literal(true), new Literal(null, DataTypes.BooleanType)));
    }
    return fold(MonoidSpec.of(MonoidType.COUNT), nullable, DataTypes.LongType, false);
  }

  /** The ANSI mode is the one that the aggregate was analysed under, which its own parts record. */
  private Aggregate sum(DeclarativeAggregate function, DataType type) throws Unsupported {
    List<Expression> argument = List.of(function.children().head());
    if (type instanceof DoubleType) {
      return fold(MonoidSpec.of(MonoidType.DOUBLE_SUM), reals(argument), type, false);
    } else if (type instanceof DecimalType decimal) {
      boolean toNull =
          function instanceof Sum
              && part(function.evaluateExpression(), CheckOverflowInSum.class).nullOnOverflow();
      return fold(MonoidSpec.decimalSum(decimal.precision()), argument, type, toNull);
    } else if (!(type instanceof LongType || type instanceof AnsiIntervalType)) {
      throw new Unsupported(
          "sums of " + type.sql() + " are not accelerated",
          "Cast the argument to BIGINT, DOUBLE or DECIMAL");
    }
    Object mode = part(function.updateExpressions().head(), Add.class).evalMode();
    if (type instanceof LongType && mode.equals(EvalMode.LEGACY())) {
      return fold(MonoidSpec.of(MonoidType.WRAPPING_SUM), argument, type, false);
    } else if (function instanceof Average && mode.equals(EvalMode.TRY())) {
      throw new Unsupported(
          "it is not accelerated for intervals", "Use avg if the sum cannot overflow");
    }
    long limit = stored(type) == ColumnType.INT32 ? Integer.MAX_VALUE : Long.MAX_VALUE;
    return fold(
        MonoidSpec.of(MonoidType.CHECKED_SUM, limit), argument, type, mode.equals(EvalMode.TRY()));
  }

  private Translation average(Average average) throws Unsupported {
    Expression x = average.child();
    if (x.dataType() instanceof DecimalType decimal
        && decimal.precision() > MAX_AVERAGE_PRECISION) {
      throw new Unsupported(
          "averages of " + decimal.sql() + " are not accelerated",
          "Cast the argument to DOUBLE, or to a decimal of at most %d digits"
              .formatted(MAX_AVERAGE_PRECISION));
    }
    DataType sumType = average.aggBufferAttributes().head().dataType();
    Expression last = lastStep(average, List.of("sum", "count"));
    return new Translation(
        List.of(sum(average, sumType), count(reals(List.of(x)))),
        List.of(sumType, DataTypes.LongType),
        parts -> DecimalMean.orStock(last, parts));
  }

  /**
   * Spark's own last step of a function. We end with it, so that each version keeps its behaviour.
   *
   * @param names of the parts of Spark's buffer, in the order of the results that stand for them
   */
  static Expression lastStep(DeclarativeAggregate function, List<String> names) throws Unsupported {
    Expression last = function.evaluateExpression();
    if (!Trees.all(last)
        .allMatch(node -> !(node instanceof Attribute part) || names.contains(part.name()))) {
      throw Unsupported.onThisSpark("computes it");
    }
    return Trees.replace(
        last,
        node ->
            node instanceof Attribute part
                ? Optional.of(new BoundReference(names.indexOf(part.name()), part.dataType(), true))
                : Optional.empty());
  }

  Aggregate fold(
      MonoidSpec monoid, List<Expression> arguments, DataType type, boolean nullOnOverflow)
      throws Unsupported {
    return new Aggregate(
        monoid,
        frame(),
        arguments.stream().map(columns::applyAsInt).toList(),
        List.of(stored(type)),
        nullOnOverflow);
  }

  /** A monoid of doubles that has so many doubles as its results. */
  Aggregate foldReals(MonoidSpec monoid, List<Expression> arguments, int results)
      throws Unsupported {
    return new Aggregate(
        monoid,
        frame(),
        reals(arguments).stream().map(columns::applyAsInt).toList(),
        Collections.nCopies(results, ColumnType.FLOAT64),
        false);
  }

  private Frame frame() throws Unsupported {
    return new FrameTranslator(window.windowSpec(), columns, conf).translate();
  }

  private static ColumnType stored(DataType type) {
    return Encoding.of(type).columnType();
  }

  static <T> T part(Expression whole, Class<T> type) throws Unsupported {
    return Trees.all(whole)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst()
        .orElseThrow(() -> Unsupported.onThisSpark("does its arithmetic"));
  }

  /** Spark sums the unscaled values of short decimals, and a column already holds just those. */
  private static Expression asStored(Expression argument) {
    return argument instanceof UnscaledValue unscaled
            && Encoding.of(unscaled.child().dataType()) == Encoding.SMALL_DECIMAL
        ? unscaled.child()
        : argument;
  }

  /** The engines widen integers and floats as they read them, so those casts need no column. */
  private static List<Expression> reals(List<Expression> arguments) {
    return arguments.stream()
        .map(
            argument ->
                argument instanceof Cast cast
                        && cast.dataType() instanceof DoubleType
                        && (cast.child().dataType() instanceof IntegralType
                            || cast.child().dataType() instanceof FloatType)
                    ? cast.child()
                    : argument)
        .toList();
  }
}
