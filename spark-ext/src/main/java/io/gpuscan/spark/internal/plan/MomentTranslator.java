package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.function.WindowFunction;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Covariance;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.PearsonCorrelation;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrIntercept;
import org.apache.spark.sql.catalyst.expressions.aggregate.RegrSlope;
import org.apache.spark.sql.types.DataTypes;

/**
 * Translates the functions of centred moments. The engines' results stand for the parts of Spark's
 * buffer, and Spark's own last step makes the value of them.
 */
final class MomentTranslator {
  private final DeclarativeAggregate function;
  private final Translator translator;

  MomentTranslator(DeclarativeAggregate function, Translator translator) {
    this.function = function;
    this.translator = translator;
  }

  static boolean takes(Expression function) {
    return function instanceof CentralMomentAgg
        || function instanceof Covariance
        || function instanceof PearsonCorrelation
        || isLine(function);
  }

  /** Whether its last step divides by a product that may underflow to zero. */
  static boolean mayDivideByZero(Expression function) {
    return function instanceof PearsonCorrelation
        || (function instanceof CentralMomentAgg moments && isHigher(moments));
  }

  private static boolean isLine(Expression function) {
    return function instanceof RegrSlope || function instanceof RegrIntercept;
  }

  /** The buffer has the count, the mean, and then each moment from the second. */
  private static boolean isHigher(DeclarativeAggregate moments) {
    return moments.aggBufferAttributes().size() > 3;
  }

  Translation translate() throws Unsupported {
    if (isLine(function)) {
      return line();
    } else if (!(function instanceof CentralMomentAgg)) {
      return of(MonoidType.CO_MOMENTS, List.of("n", "ck", "xMk", "yMk"));
    }
    return isHigher(function)
        ? of(MonoidType.HIGHER_MOMENTS, List.of("n", "m2", "m3", "m4"))
        : of(MonoidType.MOMENTS, List.of("n", "m2"));
  }

  private Translation of(MonoidType monoid, List<String> names) throws Unsupported {
    return finishing(
        List.of(
            translator.foldReals(MonoidSpec.of(monoid), list(function.children()), names.size())),
        names);
  }

  /** Spark keeps a covariance of x and y, and beside it a variance of x. */
  private Translation line() throws Unsupported {
    Expression y = function.children().apply(0);
    Expression x = function.children().apply(1);
    // In the first releases of Spark 3.5, the variance also counts the rows that have no y.
    boolean needsBoth = Trees.all(function.updateExpressions().last()).anyMatch(y::semanticEquals);
    return finishing(
        List.of(
            translator.foldReals(MonoidSpec.of(MonoidType.CO_MOMENTS, 1), List.of(x, y), 4),
            translator.foldReals(
                MonoidSpec.of(MonoidType.MOMENTS), needsBoth ? List.of(x, y) : List.of(x), 2)),
        List.of("pairs", "ck", "xAvg", "yAvg", "values", "m2"));
  }

  private Translation finishing(List<WindowFunction> folds, List<String> names) throws Unsupported {
    Expression last = Translator.lastStep(function, names);
    return new Translation(
        folds,
        Collections.nCopies(names.size(), DataTypes.DoubleType),
        parts -> Trees.unbind(last, parts));
  }
}
