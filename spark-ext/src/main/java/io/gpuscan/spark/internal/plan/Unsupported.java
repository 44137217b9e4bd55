package io.gpuscan.spark.internal.plan;

/**
 * Says why a window function stays with Spark's own operator. The user reads it after the name of
 * the function, so it gives the cause and then the way out, with no full stop at the end.
 */
final class Unsupported extends Exception {
  Unsupported(String cause, String wayOut) {
    super(cause + ". " + wayOut, null, false, false);
  }

  /** For a function that the running Spark computes in a way that we have not seen. */
  static Unsupported onThisSpark(String behaviour) {
    return new Unsupported(
        "this version of Spark %s in a way that the extension does not know".formatted(behaviour),
        "Check for a newer release of the extension");
  }
}
