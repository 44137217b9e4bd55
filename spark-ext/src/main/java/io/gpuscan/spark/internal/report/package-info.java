/** Tells the user what the extension did with a query. Internal: anything here may change. */
package io.gpuscan.spark.internal.report;
