package io.gpuscan.arrow.internal.parquet;

/** A page is damaged, or has a value that only Spark's own reader can judge. */
public final class RefusedPageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RefusedPageException(String message) {
    super(message);
  }
}
