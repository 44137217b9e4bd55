/** Reads payloads, on or off the heap. Internal: anything here may change in any release. */
package io.gpuscan.spark.internal.payload;
