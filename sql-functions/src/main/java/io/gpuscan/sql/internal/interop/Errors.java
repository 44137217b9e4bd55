package io.gpuscan.sql.internal.interop;

import io.gpuscan.sql.internal.shim.SparkError;
import java.util.Map;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import scala.Option;

/** Raises Spark's exceptions. */
public final class Errors {
  /**
   * PySpark cannot show an error that has no condition, and this one of Spark's takes any message.
   */
  private static final String CONDITION = "USER_RAISED_EXCEPTION";

  private Errors() {}

  /** Throws an analysis error that starts with the function's name. */
  public static RuntimeException analysis(String function, String problem) {
    String message = function + ": " + problem;
    throw Scala.<RuntimeException>raise(
        new AnalysisException(
            message,
            CurrentOrigin.get().line(),
            CurrentOrigin.get().startPosition(),
            Scala.none(),
            Option.apply(CONDITION),
            Scala.map(Map.of("errorMessage", message)),
            new QueryContext[0]));
  }

  /**
   * An error in a task that the rows have caused. Spark 4 hands an error with a condition to the
   * caller as it is. It wraps any other in a failed job, which Python shows as a Java stack trace.
   */
  public static RuntimeException badData(String message) {
    return new BadData(message);
  }

  public static RuntimeException overflow(String message) {
    return new Overflow(message);
  }

  /** The same error with a condition, for one from the engines, which know nothing of Spark. */
  public static RuntimeException withCondition(RuntimeException plain) {
    return plain instanceof ArithmeticException
        ? overflow(plain.getMessage())
        : badData(plain.getMessage());
  }

  private static final class BadData extends IllegalArgumentException implements SparkError {
    BadData(String message) {
      super(message);
    }

    @Override
    public String getCondition() {
      return CONDITION;
    }

    @Override
    public Map<String, String> getMessageParameters() {
      return Map.of("errorMessage", getMessage());
    }
  }

  private static final class Overflow extends ArithmeticException implements SparkError {
    Overflow(String message) {
      super(message);
    }

    @Override
    public String getCondition() {
      return "ARITHMETIC_OVERFLOW";
    }

    @Override
    public Map<String, String> getMessageParameters() {
      return Map.of(
          "message", getMessage(), "alternative", "", "config", "\"spark.sql.ansi.enabled\"");
    }
  }
}
