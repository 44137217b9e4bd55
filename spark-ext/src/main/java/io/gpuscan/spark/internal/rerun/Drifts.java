package io.gpuscan.spark.internal.rerun;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.window.BuiltinAggregate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.Randn;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.Shuffle;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.Uuid;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Covariance;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.PearsonCorrelation;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileBase;
import org.apache.spark.sql.catalyst.expressions.aggregate.Product;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Works out the {@link Drift} of expressions over one operator's input.
 *
 * @param columns those of the input that drift
 * @param ordered whether the input's rows come in the same order each time
 */
record Drifts(Map<ExprId, Drift> columns, boolean ordered) {
  /** Catalyst calls these nondeterministic, yet they repeat if the rows come in the same order. */
  private static final List<Class<?>> POSITIONAL =
      List.of(Rand.class, Randn.class, Uuid.class, Shuffle.class, MonotonicallyIncreasingID.class);

  /**
   * Catalyst calls these nondeterministic too, but they depend only on the partition or the file.
   */
  private static final List<Class<?>> BY_PARTITION =
      List.of(
          SparkPartitionID.class,
          InputFileName.class,
          InputFileBlockStart.class,
          InputFileBlockLength.class);

  /** Aggregates that give the same result for any order of their rows. */
  private static final List<Class<?>> EXACT =
      List.of(
          Count.class,
          Min.class,
          Max.class,
          BitAggregate.class,
          HyperLogLogPlusPlus.class,
          PercentileBase.class);

  /** Aggregates for which the order matters only to the rounding of floating-point numbers. */
  private static final List<Class<?>> SUMS =
      List.of(
          Sum.class,
          Average.class,
          CentralMomentAgg.class,
          Covariance.class,
          PearsonCorrelation.class,
          Product.class);

  /**
   * Functions whose result moves only a little when an argument does. Any other, such as a
   * comparison, can turn a rounding error into a different value.
   */
  private static final List<Class<?>> CONTINUOUS =
      List.of(
          Add.class,
          Subtract.class,
          Multiply.class,
          Divide.class,
          UnaryMinus.class,
          Abs.class,
          Cast.class,
          Coalesce.class,
          Min.class,
          Max.class);

  Drift of(Expression expression) {
    if (expression instanceof Attribute column) {
      return columns.getOrDefault(column.exprId(), Drift.NONE);
    } else if (expression instanceof Alias alias) {
      return of(alias.child());
    } else if (expression instanceof WindowExpression call) {
      return ofWindow(call);
    } else if (expression instanceof AggregateExpression call) {
      return ofAggregate(call);
    }
    return ofItself(expression).or(ofArguments(expression));
  }

  Drift ofAll(Stream<? extends Expression> expressions) {
    return Drift.worst(expressions.map(this::of));
  }

  /** Whether the type can hold a rounding error. */
  static boolean rounds(DataType type) {
    return type instanceof DoubleType || type instanceof FloatType;
  }

  private Drift ofItself(Expression expression) {
    if (isOneOf(POSITIONAL, expression)) {
      return ordered ? Drift.NONE : Drift.ANY;
    }
    boolean deterministic =
        expression.deterministic()
            || isOneOf(BY_PARTITION, expression)
            || Trees.mapChildren(
                    expression,
                    child -> child.deterministic() ? child : new Literal(null, child.dataType()))
                .deterministic();
    return deterministic ? Drift.NONE : Drift.ANY;
  }

  private Drift ofArguments(Expression function) {
    Drift drift = ofAll(list(function.children()).stream());
    boolean keepsRounding =
        drift == Drift.ROUNDING
            && (isOneOf(CONTINUOUS, function) || isOneOf(SUMS, function))
            && rounds(function.dataType());
    return drift == Drift.NONE || keepsRounding ? drift : Drift.ANY;
  }

  private Drift ofAggregate(AggregateExpression call) {
    Expression function = meaning(call.aggregateFunction());
    Drift arguments = ofArguments(function);
    if (ofAll(Scala.optional(call.filter()).stream()) != Drift.NONE
        || (call.isDistinct() && arguments != Drift.NONE)) {
      return Drift.ANY;
    }
    if (ordered || isOneOf(EXACT, function)) {
      return arguments;
    }
    Drift ofSum = rounds(function.dataType()) ? Drift.ROUNDING : Drift.NONE;
    return arguments.or(isOneOf(SUMS, function) ? ofSum : Drift.ANY);
  }

  private Drift ofWindow(WindowExpression call) {
    Expression function = call.windowFunction();
    boolean ignoresTies =
        function instanceof RankLike
            || function instanceof CumeDist
            || (function instanceof AggregateExpression && takesTiesTogether(call));
    return ofAll(Stream.of(call.windowSpec())) == Drift.NONE && (ordered || ignoresTies)
        ? of(function)
        : Drift.ANY;
  }

  private static boolean takesTiesTogether(WindowExpression call) {
    return call.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
        && (frame.frameType() instanceof RangeFrame$
            || (frame.lower() instanceof UnboundedPreceding$
                && frame.upper() instanceof UnboundedFollowing$));
  }

  private static Expression meaning(Expression function) {
    if (function instanceof BuiltinAggregate ours) {
      return ours.builtin();
    }
    return function instanceof RuntimeReplaceable alias ? alias.replacement() : function;
  }

  private static boolean isOneOf(List<Class<?>> types, Expression expression) {
    return types.stream().anyMatch(type -> type.isInstance(expression));
  }
}
