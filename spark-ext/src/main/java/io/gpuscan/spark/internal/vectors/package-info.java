/** Moves values between Spark and Arrow columns. Internal: anything here may change. */
package io.gpuscan.spark.internal.vectors;
