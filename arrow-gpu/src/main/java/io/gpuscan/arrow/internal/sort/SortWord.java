package io.gpuscan.arrow.internal.sort;

import java.util.ArrayList;
import java.util.List;

/** The fields that share one 64-bit word of a sort key, least significant first. */
final class SortWord {
  /**
   * What it means when a field changes between rows: a new key, a new group of ties, or neither.
   */
  enum Role {
    PARTITION,
    ORDER,
    TIE_BREAK
  }

  /** A field in its place, and the number of bits that it takes. */
  record Placed(KeyField field, int width) {}

  private final List<Placed> fields = new ArrayList<>();
  private int bits;
  private long partitionMask;
  private long peerMask;

  void add(KeyField field, Role role, long base, int width) {
    long mask = -1L >>> 64 - width << bits;
    partitionMask |= role == Role.PARTITION ? mask : 0;
    peerMask |= role != Role.TIE_BREAK ? mask : 0;
    fields.add(new Placed(field.placed(base, bits), width));
    bits += width;
  }

  List<Placed> fields() {
    return fields;
  }

  int bits() {
    return bits;
  }

  /** The bits that differ between keys. */
  long partitionMask() {
    return partitionMask;
  }

  /** The bits that differ between groups of ties. */
  long peerMask() {
    return peerMask;
  }
}
