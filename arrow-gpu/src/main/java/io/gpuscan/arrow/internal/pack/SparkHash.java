package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * The hash of Spark's HashPartitioning: 32-bit Murmur3, where each key's hash seeds the next and a
 * NULL is skipped. It has a twin in {@code native/src/pack/hash.cuh}.
 */
final class SparkHash {
  private static final int SEED = 42;

  private SparkHash() {}

  static int ofRow(Table table, List<Integer> columns, int row) {
    int hash = SEED;
    for (int index : columns) {
      hash = ofValue(table.column(index), row, hash);
    }
    return hash;
  }

  /** Writes the hash of every row, a column at a time. */
  static void ofRows(Table table, List<Integer> columns, int[] hashes) {
    Arrays.fill(hashes, 0, table.rows(), SEED);
    for (int index : columns) {
      Column column = table.column(index);
      if (column.isPlainLongs()) {
        absorbLongs(column.data(), table.rows(), hashes);
      } else {
        absorbValues(column, table.rows(), hashes);
      }
    }
  }

  private static void absorbLongs(long data, int rows, int[] hashes) {
    for (int row = 0; row < rows; row++) {
      hashes[row] = ofLong(MemoryUtil.getLong(data + 8L * row), hashes[row]);
    }
  }

  private static void absorbValues(Column column, int rows, int[] hashes) {
    for (int row = 0; row < rows; row++) {
      hashes[row] = ofValue(column, row, hashes[row]);
    }
  }

  /** Adding zero turns -0.0 into 0.0, and the conversions to bits give every NaN one pattern. */
  private static int ofValue(Column column, int row, int seed) {
    if (!column.isValid(row)) {
      return seed;
    }
    return switch (column.type()) {
      case INT8, INT16, INT32 -> ofInt((int) column.bits(row), seed);
      case INT64 -> ofLong(column.bits(row), seed);
      case INT128 -> ofWide(column.bits(row), column.highBits(row), seed);
      case FLOAT32 -> ofInt(Float.floatToIntBits((float) column.real(row) + 0f), seed);
      case FLOAT64 -> ofLong(Double.doubleToLongBits(column.real(row) + 0d), seed);
      case BYTES -> ofBytes(column.address(row), column.length(row), seed);
    };
  }

  private static int ofInt(int value, int seed) {
    return finish(absorb(seed, value), 4);
  }

  private static int ofLong(long value, int seed) {
    return finish(absorb(absorb(seed, (int) value), (int) (value >>> 32)), 8);
  }

  /** Spark departs from Murmur3 here: it takes each of the last bytes as a signed word. */
  private static int ofBytes(long address, int length, int seed) {
    int hash = seed;
    int whole = length & -4;
    for (int at = 0; at < whole; at += 4) {
      hash = absorb(hash, MemoryUtil.getInt(address + at));
    }
    for (int at = whole; at < length; at++) {
      hash = absorb(hash, MemoryUtil.getByte(address + at));
    }
    return finish(hash, length);
  }

  /** A large decimal is hashed as the string of {@link BigInteger#toByteArray}. */
  private static int ofWide(long low, long high, int seed) {
    BigInteger value = new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    ByteBuffer bytes = ByteBuffer.wrap(value.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    int hash = seed;
    while (bytes.hasRemaining()) {
      hash = absorb(hash, bytes.remaining() >= 4 ? bytes.getInt() : bytes.get());
    }
    return finish(hash, bytes.limit());
  }

  private static int absorb(int hash, int word) {
    int mixed = Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
    return Integer.rotateLeft(hash ^ mixed, 13) * 5 + 0xe6546b64;
  }

  private static int finish(int hash, int length) {
    int mixed = hash ^ length;
    mixed = (mixed ^ mixed >>> 16) * 0x85ebca6b;
    mixed = (mixed ^ mixed >>> 13) * 0xc2b2ae35;
    return mixed ^ mixed >>> 16;
  }
}
