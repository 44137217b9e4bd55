package io.gpuscan.sql.internal.shortcut;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The cast of a double to a short decimal. Spark averages decimals of up to 11 digits as doubles,
 * and then casts each result by printing it and parsing the text.
 *
 * <p>It leaves NaN, overflow and values close to a rounding tie to Spark.
 */
public final class DoubleToDecimal extends Shortcut {
  /** The most digits that a double always holds. */
  private static final int MAX_PRECISION = 15;

  /**
   * A bound on the relative difference between our product and the text that Spark parses. Printing
   * and scaling each err by up to half a unit in the last place, and this is four times their
   * total.
   */
  private static final double ERROR = 0x1p-50;

  private final int precision;
  private final int scale;
  private final double tenToTheScale;

  public DoubleToDecimal(Expression stock, Seq<Expression> operands) {
    super(stock, operands);
    precision = ((DecimalType) stock.dataType()).precision();
    scale = ((DecimalType) stock.dataType()).scale();
    tenToTheScale = BigDecimal.TEN.pow(scale).doubleValue();
  }

  /** The expression, with a short cut in place of its outermost such casts. */
  public static Expression within(Expression expression) {
    return Trees.replace(
        expression,
        node ->
            node instanceof Cast cast
                    && cast.child().dataType() instanceof DoubleType
                    && cast.dataType() instanceof DecimalType decimal
                    && decimal.precision() <= MAX_PRECISION
                    && decimal.scale() >= 0
                ? Optional.of(
                    new DoubleToDecimal(withFirstChildAsOperand(cast), seq(List.of(cast.child()))))
                : Optional.empty());
  }

  public Decimal compute(double value) {
    double scaled = Math.abs(value) * tenToTheScale;
    double nearest = Math.rint(scaled);
    // Round here only if the value is clear of a tie. A huge value or a NaN never passes this test.
    if (0.5 - Math.abs(scaled - nearest) > scaled * ERROR) {
      Decimal rounded =
          new Decimal().setOrNull((long) Math.copySign(nearest, value), precision, scale);
      if (rounded != null) {
        return rounded;
      }
    }
    return (Decimal) askSpark(value);
  }

  @Override
  Object computeBoxed(Object[] values) {
    return compute((Double) values[0]);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new DoubleToDecimal(stock, children);
  }
}
