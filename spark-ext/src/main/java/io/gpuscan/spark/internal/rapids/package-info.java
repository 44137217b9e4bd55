/** Gives a window's result to NVIDIA's RAPIDS plugin, where that shares the session. */
package io.gpuscan.spark.internal.rapids;
