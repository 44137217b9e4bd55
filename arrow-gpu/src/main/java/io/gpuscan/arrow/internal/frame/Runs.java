package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.column.Column;

/**
 * For each row, the position where its run starts and the position after it ends. A run is a key,
 * or a group of ties. For keys, the CPU kernels fill and read only the entry of each key's first
 * row, since they go key by key.
 */
public record Runs(Column starts, Column ends) {}
