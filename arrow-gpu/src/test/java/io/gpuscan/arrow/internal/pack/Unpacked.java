package io.gpuscan.arrow.internal.pack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** A payload, read plainly by the format's description, and with none of the product's code. */
record Unpacked(byte[] bytes, int origin, long fingerprint, List<List<Object>> rows) {
  static Unpacked of(Packed packed, List<ColumnType> types) {
    byte[] bytes = new byte[packed.size()];
    MemoryUtil.copyFromMemory(packed.address(), bytes, 0, bytes.length);
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int origin = in.getInt();
    int count = in.getInt();
    long fingerprint = in.getLong();
    assertThat(in.getLong()).as("position").isZero();
    List<List<Object>> rows = Stream.<List<Object>>generate(ArrayList::new).limit(count).toList();
    long stringBytes = 0;
    for (ColumnType type : types) {
      BitSet nulls = BitSet.valueOf(take(in, in.get() == 0 ? 0 : (count + 7) / 8));
      long[] numbers = numbers(in, count);
      stringBytes += type == ColumnType.BYTES ? Arrays.stream(numbers).sum() : 0;
      List<?> values =
          switch (type) {
            case BYTES -> strings(in, numbers);
            case INT128 -> wide(numbers, numbers(in, count));
            default -> {
              int spare = 64 - 8 * type.width();
              yield Arrays.stream(numbers).mapToObj(bits -> bits << spare >> spare).toList();
            }
          };
      for (int row = 0; row < count; row++) {
        rows.get(row).add(nulls.get(row) ? null : values.get(row));
      }
    }
    assertThat(packed.stringBytes()).isEqualTo(stringBytes);
    assertThat(packed.size() % 8).isZero();
    assertThat(take(in, in.remaining())).hasSizeBetween(8, 15).containsOnly(0);
    return new Unpacked(bytes, origin, fingerprint, rows);
  }

  private static long[] numbers(ByteBuffer in, int count) {
    int width = in.get();
    long[] numbers = new long[count];
    Arrays.fill(numbers, in.getLong());
    for (int i = 0; i < count * width; i++) {
      numbers[i / width] += Byte.toUnsignedLong(in.get()) << 8 * (i % width);
    }
    return numbers;
  }

  private static List<BigInteger> wide(long[] low, long[] high) {
    List<BigInteger> values = new ArrayList<>();
    for (int i = 0; i < low.length; i++) {
      values.add(new BigInteger(ByteBuffer.allocate(16).putLong(high[i]).putLong(low[i]).array()));
    }
    return values;
  }

  private static List<String> strings(ByteBuffer in, long[] lengths) {
    assertThat(in.getLong()).isEqualTo(Arrays.stream(lengths).sum());
    int prefixBytes = in.getInt();
    int end = in.getInt() + prefixBytes + in.position();
    String prefix = new String(take(in, prefixBytes), ISO_8859_1);
    List<String> strings = new ArrayList<>();
    for (long length : lengths) {
      strings.add(
          length == 0 ? "" : prefix + new String(take(in, (int) length - prefixBytes), ISO_8859_1));
    }
    assertThat(in.position()).isEqualTo(end);
    return strings;
  }

  private static byte[] take(ByteBuffer in, int count) {
    byte[] taken = new byte[count];
    in.get(taken);
    return taken;
  }
}
