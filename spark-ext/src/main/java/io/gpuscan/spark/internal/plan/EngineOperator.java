package io.gpuscan.spark.internal.plan;

/**
 * An operator that gathers its input in tables for an engine. It takes both rows and column
 * batches, reads them ahead of its own output, and gives batches whenever their types allow.
 */
public interface EngineOperator {}
