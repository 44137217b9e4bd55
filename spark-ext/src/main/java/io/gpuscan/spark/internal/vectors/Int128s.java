package io.gpuscan.spark.internal.vectors;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Converts the two words of a large decimal. */
public final class Int128s {
  private Int128s() {}

  public static BigInteger toBigInteger(long low, long high) {
    return new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
  }
}
