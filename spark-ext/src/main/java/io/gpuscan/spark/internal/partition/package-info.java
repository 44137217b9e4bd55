/**
 * Samples keys, and chooses the cuts between buckets. Internal: anything here may change in any
 * release.
 */
package io.gpuscan.spark.internal.partition;
