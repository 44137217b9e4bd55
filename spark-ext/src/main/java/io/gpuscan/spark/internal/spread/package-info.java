/** Decides on the driver how a window is spread over tasks. Internal: anything here may change. */
package io.gpuscan.spark.internal.spread;
