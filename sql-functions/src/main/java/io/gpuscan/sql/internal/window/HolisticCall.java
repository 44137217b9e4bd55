package io.gpuscan.sql.internal.window;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import scala.collection.immutable.Seq;

/**
 * A median or a distinct count over any frame:
 *
 * <pre>SELECT gpu_count_distinct(x) OVER (ORDER BY t ROWS 9 PRECEDING) FROM d</pre>
 */
public final class HolisticCall extends Placeholder implements ScanAggregate {
  /** What it computes. */
  public enum Kind {
    MEDIAN("gpu_median"),
    COUNT_DISTINCT("gpu_count_distinct"),
    /** The size of Spark's own set, with Spark's own idea of which values are the same. */
    SET_SIZE("collect_set_size");

    private final String function;

    Kind(String function) {
      this.function = function;
    }
  }

  private final Kind kind;
  private final Expression value;

  public HolisticCall(Kind kind, Expression value) {
    this.kind = kind;
    this.value = value;
  }

  static List<SqlFunction> functions() {
    return List.of(
        new Example("x", "(1, 3), (2, 8), (3, NULL), (4, 1)", "3.0", "5.5", "5.5", "3.0")
            .of(
                Kind.MEDIAN.function,
                List.of(Parameter.required("x", "a number or an interval; NULL is skipped")),
                "The median of the frame, as percentile(x, 0.5) gives it. Unlike median, it takes any frame.",
                HolisticCall::median),
        new Example("x", "(1, 'a'), (2, 'b'), (3, NULL), (4, 'a')", "1", "2", "2", "2")
            .of(
                Kind.COUNT_DISTINCT.function,
                List.of(
                    Parameter.required(
                        "x", "a value of any type that has equality; NULL is skipped")),
                "The number of different values in the frame, as count(DISTINCT x) gives it.",
                HolisticCall::countDistinct));
  }

  private static Expression median(Call call) {
    Expression x = call.argument("x");
    boolean fits = x.dataType() instanceof NumericType || x.dataType() instanceof AnsiIntervalType;
    return new HolisticCall(Kind.MEDIAN, fits ? x : call.real("x"));
  }

  private static Expression countDistinct(Call call) {
    DataType type = call.argument("x").dataType();
    if (!RowOrdering.isOrderable(type) && !(type instanceof CalendarIntervalType)) {
      throw call.badType("x", "of a type whose values can be compared with =");
    }
    return new HolisticCall(Kind.COUNT_DISTINCT, call.argument("x"));
  }

  public Kind kind() {
    return kind;
  }

  public Expression value() {
    return value;
  }

  /** The aggregate of Spark's that this call equals, or whose size it equals. */
  public AggregateFunction builtin() {
    return switch (kind) {
      case MEDIAN -> new Percentile(value, Trees.literal(0.5));
      case SET_SIZE -> new CollectSet(value);
      // Before Spark 4.2, a set finds two NaNs equal only if they are inside a struct.
      case COUNT_DISTINCT -> new CollectSet(Identities.inStruct(value));
    };
  }

  @Override
  Expression inSparksTerms(WindowExpression call) {
    Expression over =
        Trees.<Expression>replace(
            call, node -> node == this ? Optional.of(builtin()) : Optional.empty());
    return kind == Kind.MEDIAN ? over : Trees.cast(new Size(over, false), dataType());
  }

  @Override
  public Frames frames() {
    return Frames.ANY;
  }

  @Override
  public boolean needsOrder() {
    return false;
  }

  @Override
  public String prettyName() {
    return kind.function;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(value)).iterator();
  }

  @Override
  public DataType dataType() {
    return switch (kind) {
      case MEDIAN -> builtin().dataType();
      case COUNT_DISTINCT -> DataTypes.LongType;
      case SET_SIZE -> DataTypes.IntegerType;
    };
  }

  @Override
  public boolean nullable() {
    return kind == Kind.MEDIAN;
  }

  @Override
  public Seq<Expression> children() {
    return seq(List.of(value));
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.immutable.IndexedSeq<Expression> to) {
    return new HolisticCall(kind, to.apply(0));
  }

  @Override
  public List<Object> elements() {
    return List.of(kind, value);
  }
}
