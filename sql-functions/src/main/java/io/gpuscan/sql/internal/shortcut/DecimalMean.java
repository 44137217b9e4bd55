package io.gpuscan.sql.internal.shortcut;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.DecimalDivideWithOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The last step of a decimal average: the sum over the count, rounded half up. Spark first divides
 * to 39 places, which takes big integers however small the sum is.
 *
 * <p>It serves decimals of 12 to 24 digits, and leaves a mean that is too large for its type to
 * Spark.
 */
public final class DecimalMean extends Shortcut {
  /** An average has four more places than its terms. */
  private static final int MORE_PLACES = 4;

  private static final long SHIFT = 10_000;

  /** A number below this can be multiplied by twice {@link #SHIFT} without overflowing a long. */
  private static final long SMALL = 100_000_000_000_000L;

  /**
   * The short cut applies up to this many digits. With more, Spark's division may keep too few
   * places to round as the exact quotient does, and versions of Spark then disagree.
   */
  private static final int MAX_PRECISION = 28;

  private final int precision;
  private final int scale;

  public DecimalMean(Expression stock, Seq<Expression> operands) {
    super(stock, operands);
    precision = ((DecimalType) stock.dataType()).precision();
    scale = ((DecimalType) stock.dataType()).scale();
  }

  /**
   * The last step of an average, made quicker if it is a decimal one that we know.
   *
   * @param stock that step, bound to the sum and then the count
   * @param parts the sum, which is NULL only if the count is zero, and the count
   */
  public static Expression orStock(Expression stock, List<? extends Expression> parts) {
    boolean known =
        stock.dataType() instanceof DecimalType mean
            && mean.precision() <= MAX_PRECISION
            && parts.get(0).dataType() instanceof DecimalType sum
            && mean.scale() == sum.scale() + MORE_PLACES
            && Trees.all(stock).anyMatch(DecimalDivideWithOverflowCheck.class::isInstance);
    return known
        ? new DecimalMean(stock, seq(List.<Expression>copyOf(parts)))
        : Trees.unbind(stock, parts);
  }

  public Decimal compute(Decimal sum, long count) {
    Decimal mean = count > 0 ? divide(sum, count) : null;
    return mean != null ? mean : (Decimal) askSpark(sum, count);
  }

  /** Null if the mean does not fit its type. */
  private Decimal divide(Decimal sum, long count) {
    BigDecimal exact = sum.toJavaBigDecimal();
    if (exact.precision() <= Decimal.MAX_LONG_DIGITS()
        && exact.scale() == scale - MORE_PLACES
        && count < SMALL) {
      long unscaled = sum.toUnscaledLong();
      long whole = Math.abs(unscaled) / count;
      if (whole < SMALL) {
        long rest = Math.abs(unscaled) - whole * count;
        long size = whole * SHIFT + (2 * rest * SHIFT + count) / (2 * count);
        return new Decimal().setOrNull(unscaled < 0 ? -size : size, precision, scale);
      }
    }
    BigDecimal mean = exact.divide(BigDecimal.valueOf(count), scale, RoundingMode.HALF_UP);
    return mean.precision() <= precision ? Decimal.apply(mean, precision, scale) : null;
  }

  @Override
  Object computeBoxed(Object[] values) {
    return compute((Decimal) values[0], (Long) values[1]);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new DecimalMean(stock, children);
  }
}
