/** Reads Parquet files through the GPU. Internal: anything here may change in any release. */
package io.gpuscan.spark.internal.parquet;
