package io.gpuscan.sql.internal.array;

import io.gpuscan.sql.internal.interop.Errors;
import io.gpuscan.sql.internal.shim.SparkError;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** The errors of evaluation. Those that Spark's operators also have carry Spark's condition. */
final class ArrayErrors {
  static final String ANSI_HINT = "With spark.sql.ansi.enabled=false ";

  private ArrayErrors() {}

  static RuntimeException invalid(String function, String problem, Object... values) {
    return Errors.badData(function + ": " + problem.formatted(values));
  }

  static void requireSameLength(
      String function, String name, ArrayData array, String otherName, ArrayData other) {
    if (array.numElements() != other.numElements()) {
      throw invalid(
          function,
          "%s has length %d, but %s has length %d. They must be equal.",
          name,
          array.numElements(),
          otherName,
          other.numElements());
    }
  }

  static RuntimeException badIndex(String message, long index, int length) {
    return new BadIndex(
        message, Map.of("indexValue", Long.toString(index), "arraySize", Integer.toString(length)));
  }

  static RuntimeException overflow(String function, String problem, Object... values) {
    return Errors.overflow(function + ": " + problem.formatted(values));
  }

  private static final class BadIndex extends ArrayIndexOutOfBoundsException implements SparkError {
    private final Map<String, String> parameters;

    BadIndex(String message, Map<String, String> parameters) {
      super(message);
      this.parameters = parameters;
    }

    @Override
    public String getCondition() {
      return "INVALID_ARRAY_INDEX";
    }

    @Override
    public Map<String, String> getMessageParameters() {
      return parameters;
    }
  }
}
