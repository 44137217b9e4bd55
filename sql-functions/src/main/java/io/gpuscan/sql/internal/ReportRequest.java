package io.gpuscan.sql.internal;

/**
 * How a client asks for a report. It puts a hint on a DataFrame, and the extension's analyser
 * answers with a schema of one column, whose metadata holds the report. That needs no job, and
 * works over Spark Connect, where a client can reach nothing but plans. The Python package has
 * these names too.
 */
public final class ReportRequest {
  public static final String HINT = "gpuscan_report";
  public static final String TEXT = "gpuscan.report.text";
  public static final String HTML = "gpuscan.report.html";

  private ReportRequest() {}
}
