/** Decodes Parquet pages on an engine. Internal: anything here may change in any release. */
package io.gpuscan.arrow.internal.parquet;
