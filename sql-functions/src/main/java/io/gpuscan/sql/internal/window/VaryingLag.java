package io.gpuscan.sql.internal.window;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import scala.collection.immutable.Seq;

/**
 * The value of a row at a distance that may differ in every row:
 *
 * <pre>SELECT gpu_lag(x, n) OVER (ORDER BY t) FROM d</pre>
 *
 * <p>No aggregate sees both the current row and the rest of its key, so Spark's operator looks the
 * value up in a list of the key's rows.
 */
public final class VaryingLag extends Placeholder implements ScanAggregate {
  private static final String NAME = "gpu_lag";

  private final Expression value;
  private final Expression offset;
  private final Expression fallback;

  public VaryingLag(Expression value, Expression offset, Expression fallback) {
    this.value = value;
    this.offset = offset;
    this.fallback = fallback;
  }

  static SqlFunction function() {
    return new Example(
            "x, t % 3, 'none'", "(1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')", "none", "none", "c", "c")
        .of(
            NAME,
            List.of(
                Parameter.required("x", "a value of any type"),
                Parameter.required(
                    "n", "an integer; a negative one looks ahead, and NULL gives NULL"),
                Parameter.omissible(
                    "default", "the result if there is no such row; the default is NULL")),
            "The value of x from n rows earlier. Unlike in lag, n may differ from row to row.",
            VaryingLag::bind);
  }

  private static Expression bind(Call call) {
    Expression x = call.argument("x");
    Expression n = call.has("n") ? call.argument("n") : new Literal(null, DataTypes.IntegerType);
    if (!(n.dataType() instanceof IntegralType)) {
      throw call.badType("n", "an integer");
    }
    if (!call.has("default")) {
      return new VaryingLag(x, n, new Literal(null, x.dataType().asNullable()));
    }
    DataType type = x.dataType().asNullable();
    if (!Cast.canCast(call.argument("default").dataType(), type)) {
      throw call.badType("default", "of a type that can be cast to " + type.sql());
    }
    return new VaryingLag(x, n, Trees.cast(call.argument("default"), type));
  }

  /**
   * Collects the key's values in a list and indexes it. Each is in a struct, as a list drops NULLs.
   */
  @Override
  Expression inSparksTerms(WindowExpression call) {
    WindowSpecDefinition window = call.windowSpec();
    Expression wrapped = new CreateNamedStruct(seq(List.of(Trees.literal("x"), value)));
    Expression values =
        over(new CollectList(wrapped).toAggregateExpression(), window, UnboundedFollowing$.MODULE$);
    Expression rows =
        over(
            new Count(seq(List.of(Trees.literal(1)))).toAggregateExpression(),
            window,
            UnboundedFollowing$.MODULE$);
    Expression number =
        Trees.cast(over(new RowNumber(), window, CurrentRow$.MODULE$), DataTypes.LongType);
    Expression n = Trees.cast(offset, DataTypes.LongType);
    Expression inKey =
        new And(new LessThan(n, number), new GreaterThanOrEqual(n, new Subtract(number, rows)));
    Expression index =
        Trees.cast(new Subtract(new Subtract(number, n), Trees.literal(1L)), DataTypes.IntegerType);
    Expression found = new GetStructField(new GetArrayItem(values, index, true), 0, Scala.none());
    return new If(new IsNull(n), new Literal(null, dataType()), new If(inKey, found, fallback));
  }

  private static Expression over(
      Expression function, WindowSpecDefinition window, Expression upper) {
    SpecifiedWindowFrame frame =
        new SpecifiedWindowFrame(RowFrame$.MODULE$, UnboundedPreceding$.MODULE$, upper);
    return new WindowExpression(
        function, new WindowSpecDefinition(window.partitionSpec(), window.orderSpec(), frame));
  }

  public Expression offset() {
    return offset;
  }

  public Expression fallback() {
    return fallback;
  }

  @Override
  public Frames frames() {
    return Frames.NONE;
  }

  @Override
  public String prettyName() {
    return NAME;
  }

  @Override
  public DataType dataType() {
    return value.dataType().asNullable();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Seq<Expression> children() {
    return seq(List.of(value, offset, fallback));
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.immutable.IndexedSeq<Expression> to) {
    return new VaryingLag(to.apply(0), to.apply(1), to.apply(2));
  }

  @Override
  public List<Object> elements() {
    return List.of(value, offset, fallback);
  }
}
