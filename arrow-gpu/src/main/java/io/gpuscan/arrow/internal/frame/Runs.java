package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.column.Column;

/**
 * For each row, the position of the first row of its run, and the position after the last. The CPU
 * kernels go key by key, so of a key's rows they fill and read only the first.
 */
public record Runs(Column starts, Column ends) {}
