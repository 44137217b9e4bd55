/** Plans an as-of join as a window over the rows of both its sides, or as a broadcast. */
package io.gpuscan.spark.internal.asof;
