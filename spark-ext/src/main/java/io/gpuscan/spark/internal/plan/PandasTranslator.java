package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.function.WindowFunction;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.arrow.internal.monoid.Weighting;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EWM;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Log;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.NullIndex;
import org.apache.spark.sql.catalyst.expressions.aggregate.PandasProduct;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;

/** Translates the expressions behind cumprod, ewm and interpolate in the pandas API on Spark. */
final class PandasTranslator {
  private static final Expression ZERO = Trees.literal(0L);

  private final Expression function;
  private final Expression value;
  private final Translator translator;

  PandasTranslator(Expression function, Translator translator) {
    this.function = function;
    this.translator = translator;
    value = function.children().head();
  }

  static boolean takes(Expression function) {
    return function instanceof EWM
        || function instanceof NullIndex
        || function instanceof PandasProduct;
  }

  /** Only some versions of Spark have its class. */
  static boolean isLastNonNull(Expression function) {
    return function.getClass().getName().equals(EWM.class.getPackageName() + ".LastNonNull");
  }

  Translation translate() throws Unsupported {
    if (function instanceof PandasProduct product) {
      return value.dataType() instanceof IntegralType
          ? integerProduct(product)
          : realProduct(product);
    }
    return function instanceof EWM mean ? weightedMean(mean) : nullsInARow();
  }

  /** Our mean skips NaN and infinities. In Spark's they stay for good, as they do in a sum. */
  private Translation weightedMean(EWM mean) throws Unsupported {
    if (mean.alpha() == 1) {
      throw new Unsupported(
          "an alpha of 1 is not accelerated",
          "It gives all the weight to the latest value, so use ffill");
    }
    Expression x = Trees.cast(value, DataTypes.DoubleType);
    Set<Weighting.Option> options =
        mean.ignoreNA()
            ? Set.of(Weighting.Option.ADJUST, Weighting.Option.IGNORE_NULLS)
            : Set.of(Weighting.Option.ADJUST);
    MonoidSpec weights = new Weighting(Weighting.Statistic.MEAN, mean.alpha(), 0, options).spec();
    Expression isFinite = new LessThan(new Abs(x), Trees.literal(Double.POSITIVE_INFINITY));
    Expression unlessFinite = new If(isFinite, new Literal(null, DataTypes.DoubleType), x);
    return new Translation(
        List.of(
            translator.foldReals(MonoidSpec.of(MonoidType.DOUBLE_SUM), List.of(unlessFinite), 1),
            translator.foldReals(weights, List.of(x), 1)),
        List.of(DataTypes.DoubleType, DataTypes.DoubleType),
        // Spark's sum starts from 0.0, so it never gives -0.0.
        parts -> new Add(new Coalesce(Scala.<Expression>seq(parts)), Trees.literal(0.0)));
  }

  /** A NULL keeps the count so far and adds one, and any other value multiplies it by zero. */
  private Translation nullsInARow() throws Unsupported {
    Expression isNull = Trees.cast(new IsNull(value), DataTypes.ByteType);
    return new Translation(
        List.of(
            translator.foldReals(MonoidSpec.of(MonoidType.RECURRENCE), List.of(isNull, isNull), 1)),
        List.of(DataTypes.DoubleType),
        parts -> Trees.cast(parts.get(0), DataTypes.IntegerType));
  }

  private Translation integerProduct(PandasProduct product) throws Unsupported {
    Object mode = Translator.part(product.updateExpressions().head(), Multiply.class).evalMode();
    MonoidSpec monoid =
        MonoidSpec.of(MonoidType.INTEGER_PRODUCT, mode.equals(EvalMode.ANSI()) ? 1 : 0);
    Expression last = Translator.lastStep(product, List.of("product", "containsNull"));
    return new Translation(
        List.of(
            translator.fold(monoid, List.of(value), DataTypes.LongType, false),
            rowsWhere(new IsNull(value))),
        List.of(DataTypes.LongType, DataTypes.LongType),
        parts ->
            Trees.unbind(last, List.of(or(parts.get(0), 1L), new GreaterThan(parts.get(1), ZERO))));
  }

  /** Spark adds logarithms, and keeps the sign and the zeros apart. */
  private Translation realProduct(PandasProduct product) throws Unsupported {
    if (value.dataType() instanceof DecimalType) {
      throw new Unsupported(
          "products of decimals are not accelerated", "Convert the column with astype(float)");
    }
    Expression x = Trees.cast(value, DataTypes.DoubleType);
    Expression last =
        Translator.lastStep(product, List.of("logSum", "positive", "containsZero", "containsNull"));
    return new Translation(
        List.of(
            translator.foldReals(
                MonoidSpec.of(MonoidType.DOUBLE_SUM), List.of(new Log(new Abs(x))), 1),
            rowsWhere(new LessThan(x, Trees.literal(0.0))),
            rowsWhere(new EqualTo(x, Trees.literal(0.0))),
            rowsWhere(new IsNull(x))),
        List.of(DataTypes.DoubleType, DataTypes.LongType, DataTypes.LongType, DataTypes.LongType),
        parts ->
            Trees.unbind(
                last,
                List.of(
                    or(parts.get(0), 0.0),
                    new EqualTo(new BitwiseAnd(parts.get(1), Trees.literal(1L)), ZERO),
                    new GreaterThan(parts.get(2), ZERO),
                    new GreaterThan(parts.get(3), ZERO))));
  }

  private WindowFunction rowsWhere(Expression condition) throws Unsupported {
    return translator.count(
        List.of(new If(condition, Trees.literal(true), new Literal(null, DataTypes.BooleanType))));
  }

  private static Expression or(Expression result, Object ifEmpty) {
    return new Coalesce(seq(List.of(result, Trees.literal(ifEmpty))));
  }
}
