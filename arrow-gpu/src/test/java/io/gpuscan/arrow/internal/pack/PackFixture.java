package io.gpuscan.arrow.internal.pack;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Packs rows of Java values on each engine. A value is null, a Long with the stored bits, a
 * BigInteger of 128 bits, or a String with one byte for each character.
 */
@ParameterizedClass(name = "{0}")
@EnumSource(TestEngine.class)
abstract class PackFixture {
  static final List<ColumnType> ALL_TYPES = List.of(ColumnType.values());
  static final int ORIGIN = 5;

  private static final double[] ODD_REALS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Float.MIN_VALUE
  };

  @Parameter TestEngine choice;

  final Random random = new Random(23);
  Engine engine;
  HostMemory host;
  private BufferAllocator allocator;

  @BeforeEach
  void open() {
    engine = choice.get();
    allocator = new RootAllocator();
    host = engine.openHostMemory(allocator);
  }

  @AfterEach
  void close() {
    if (engine != null) {
      host.close();
      allocator.close();
      assertThat(engine.bytesInUse()).isZero();
    }
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  /** A tenth of the values are NULL, and many repeat. */
  List<List<Object>> randomRows(List<ColumnType> types, int rows) {
    return IntStream.range(0, rows)
        .mapToObj(
            row -> types.stream().map(t -> random.nextInt(10) == 0 ? null : value(t)).toList())
        .toList();
  }

  Object value(ColumnType type) {
    long bits = random.nextLong() >> random.nextInt(64);
    double real = random.nextBoolean() ? ODD_REALS[random.nextInt(ODD_REALS.length)] : bits / 7.0;
    return switch (type) {
      case INT8, INT16, INT32, INT64 -> bits >> 64 - 8 * type.width();
      case INT128 ->
          new BigInteger(128, random)
              .subtract(BigInteger.TWO.pow(127))
              .shiftRight(random.nextInt(128));
      case FLOAT32 -> Float.floatToRawIntBits((float) real) | (Double.isNaN(real) ? bits & 3 : 0);
      case FLOAT64 -> Double.doubleToRawLongBits(real) | (Double.isNaN(real) ? bits & 3 : 0);
      case BYTES -> text(random.nextInt(1 + random.nextInt(20)));
    };
  }

  String text(int length) {
    StringBuilder text = new StringBuilder();
    random.ints(length, 0, 4).forEach(letter -> text.append("\0ab\u00ff".charAt(letter)));
    return text.toString();
  }

  Table table(List<ColumnType> types, List<List<Object>> rows) {
    TableBuilder table = new TableBuilder(host, types, rows.size());
    for (List<Object> values : rows) {
      int row = table.rows();
      for (int i = 0; i < types.size(); i++) {
        Column column = table.column(i);
        if (values.get(i) == null) {
          table.putNull(i, row);
        } else if (values.get(i) instanceof String text) {
          byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
          MemoryUtil.copyToMemory(bytes, 0, table.putString(i, row, bytes.length), bytes.length);
        } else if (values.get(i) instanceof BigInteger big) {
          column.setBits(row, big.longValue(), big.shiftRight(64).longValue());
        } else {
          column.setBits(row, (Long) values.get(i), 0);
        }
      }
      table.addRows(1);
    }
    return table.table();
  }

  /** The payloads by bucket. */
  SortedMap<Integer, Unpacked> pack(Table table, Packing packing) {
    return pack(engine, table, packing, Tallies.NONE);
  }

  SortedMap<Integer, Unpacked> pack(Engine on, Table table, Packing packing, Tallies tallies) {
    try (Packer packer = Packer.on(on, packing, host)) {
      return pack(packer, on, table, tallies);
    }
  }

  static SortedMap<Integer, Unpacked> pack(Packer packer, Engine on, Table table, Tallies tallies) {
    List<ColumnType> types = table.columns().stream().map(Column::type).toList();
    SortedMap<Integer, Unpacked> payloads = new TreeMap<>();
    try (EngineStream stream = on.openStream(Long.MAX_VALUE)) {
      for (Packed packed : packer.pack(table.uploadTo(stream), ORIGIN, tallies, stream)) {
        payloads.put(packed.bucket(), Unpacked.of(packed, types));
      }
    }
    return payloads;
  }
}
