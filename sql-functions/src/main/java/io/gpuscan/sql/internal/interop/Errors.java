package io.gpuscan.sql.internal.interop;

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
}
