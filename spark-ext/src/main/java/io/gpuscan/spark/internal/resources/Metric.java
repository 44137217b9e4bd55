package io.gpuscan.spark.internal.resources;

import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the operators report to the Spark UI. */
public enum Metric {
  OUTPUT_ROWS("numOutputRows", "number of output rows", Unit.COUNT),
  DROPPED_ROWS("droppedRows", "rows dropped early by a top-k limit", Unit.COUNT),
  GPU_ROWS("gpuRows", "rows on the GPU engine", Unit.COUNT),
  CPU_ROWS("cpuRows", "rows on the CPU engine", Unit.COUNT),
  GPU_MISSES("gpuMisses", "times that a task found no GPU", Unit.COUNT),
  GPU_PACKED_ROWS("gpuPackedRows", "rows packed on the GPU", Unit.COUNT),
  PIECES("pieces", "tasks that share a split key", Unit.COUNT),
  SUMMARIES("summaries", "tasks that read a split key for its summaries", Unit.COUNT),
  HALO_ROWS("haloRows", "rows read again as a halo", Unit.COUNT),
  PAGED_ROWS("pagedRows", "rows of keys too large for memory", Unit.COUNT),
  SHARED_SHUFFLES("sharedShuffles", "shuffles reused from an equal window", Unit.COUNT),
  REPACKED_ROWS("repackedRows", "rows shuffled again to split a key", Unit.COUNT),
  INHERITED_ROWS("inheritedRows", "rows taken over from the window below", Unit.COUNT),
  PRESORTED_ROWS("presortedRows", "rows that the window below had sorted", Unit.COUNT),
  RETRIES("retries", "retries after out-of-memory", Unit.COUNT),
  SHUFFLE_BYTES("shuffleBytes", "packed bytes shuffled", Unit.BYTES),
  COPIED_BYTES("copiedBytes", "bytes copied to and from the GPU", Unit.BYTES),
  SPILL_BYTES("spillSize", "spill size", Unit.BYTES),
  MAP_SPILL_BYTES("mapSpillSize", "spill size before the shuffle", Unit.BYTES),
  PEAK_BYTES("peakMemory", "peak host memory", Unit.BYTES),
  PACK_TIME("packTime", "pack time", Unit.NANOS),
  FETCH_TIME("fetchTime", "time to receive payloads", Unit.NANOS),
  UNPACK_TIME("unpackTime", "unpack time", Unit.NANOS),
  WAIT_TIME("waitTime", "time waiting for the GPU", Unit.NANOS),
  COPY_TIME("copyTime", "GPU copy time", Unit.NANOS),
  SORT_TIME("sortTime", "sort and gather time", Unit.NANOS),
  SCAN_TIME("scanTime", "evaluation time", Unit.NANOS),
  // A window has these if the GPU may read its files.
  GPU_FILES("gpuFiles", "files read on the GPU", Unit.COUNT),
  FILES_WITH_NO_GPU("filesWithNoGpu", "files left to Spark's reader: no GPU", Unit.COUNT),
  SMALL_FILES("smallFiles", "files left to Spark's reader: too small", Unit.COUNT),
  FILES_OF_OTHER_TYPES(
      "filesOfOtherTypes", "files left to Spark's reader: column type", Unit.COUNT),
  FILES_OF_OTHER_FORMATS(
      "filesOfOtherFormats", "files left to Spark's reader: encoding or feature", Unit.COUNT),
  FILES_WITH_SKIPPED_PAGES(
      "filesWithSkippedPages", "files left to Spark's reader: a filter skips pages", Unit.COUNT),
  FILES_OVER_BUDGET("filesOverBudget", "files left to Spark's reader: memory", Unit.COUNT),
  FILES_NOT_DECODED(
      "filesNotDecoded",
      "files left to Spark's reader: old dates, damage or a failure",
      Unit.COUNT),
  DECODED_ROWS("decodedRows", "rows decoded on the GPU", Unit.COUNT),
  UPLOADED_PAGE_BYTES("uploadedPageBytes", "bytes of pages copied to the GPU", Unit.BYTES),
  DOWNLOADED_BYTES("downloadedBytes", "decoded bytes copied back for Spark", Unit.BYTES),
  FILE_READ_TIME("fileReadTime", "time reading files for the GPU", Unit.NANOS),
  DECODE_TIME("decodeTime", "decode time", Unit.NANOS),
  // From here on, only the array operator reports them.
  BATCHES("batches", "batches sent to an engine", Unit.COUNT),
  DEFERRED_ROWS("deferredRows", "rows left to row-by-row evaluation", Unit.COUNT),
  CONSTANT_UPLOADS("constantUploads", "constants uploaded", Unit.COUNT);

  private enum Unit {
    COUNT,
    BYTES,
    NANOS
  }

  private final String key;
  private final String label;
  private final Unit unit;

  Metric(String key, String label, Unit unit) {
    this.key = key;
    this.label = label;
    this.unit = unit;
  }

  /** The name in an operator's {@code metrics()}. */
  public String key() {
    return key;
  }

  public String format(long value) {
    return switch (unit) {
      case COUNT -> Long.toString(value);
      case BYTES -> (value >> 20) + " MiB";
      case NANOS -> value / 1_000_000 + " ms";
    };
  }

  SQLMetric create(SparkContext context) {
    return switch (unit) {
      case COUNT -> SQLMetrics.createMetric(context, label);
      case BYTES -> SQLMetrics.createSizeMetric(context, label, -1);
      case NANOS -> SQLMetrics.createNanoTimingMetric(context, label, -1);
    };
  }
}
