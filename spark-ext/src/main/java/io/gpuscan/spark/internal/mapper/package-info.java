/** The tasks that write a window's shuffle. Internal: anything here may change in any release. */
package io.gpuscan.spark.internal.mapper;
