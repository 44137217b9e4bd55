/** What may come out differently when Spark computes a window's input a second time. */
package io.gpuscan.spark.internal.rerun;
