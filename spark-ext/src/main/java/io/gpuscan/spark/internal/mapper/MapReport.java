package io.gpuscan.spark.internal.mapper;

import java.io.Serializable;
import java.util.List;

/**
 * What a task that writes a shuffle tells the driver. The arrays are by bucket.
 *
 * @param task its index in its stage
 * @param samples a payload of sampled rows, or no bytes
 * @param tallies its totals, if it kept any
 */
public record MapReport(
    int task,
    long[] rows,
    long[] stringBytes,
    long[] fingerprints,
    byte[] samples,
    List<Tally.Totals> tallies)
    implements Serializable {}
