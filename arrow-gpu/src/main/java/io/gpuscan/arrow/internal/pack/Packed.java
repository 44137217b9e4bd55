package io.gpuscan.arrow.internal.pack;

/**
 * The payload of one bucket, in host memory that its {@link Packer} owns.
 *
 * @param stringBytes the length of its strings when they are whole
 */
public record Packed(int bucket, long address, int size, long stringBytes) {}
