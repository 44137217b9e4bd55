package io.gpuscan.arrow.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * How a Java value becomes a C struct of 64-bit words. Each field is named once, with its value:
 *
 * <pre>{@code
 * static final Struct<Side> SIDE =
 *     Struct.<Side>named("gs_side")
 *         .word("positions", side -> pointer(side.positions()))
 *         .word("offset", Side::offset)
 *         .checked();
 * }</pre>
 *
 * <p>The names, offsets and sizes must be those of the struct's {@code GS_LAYOUT} in the CUDA
 * library. So a field that is missing, unknown or out of place is an error when the class loads,
 * and a call looks up no names. The check loads the library, so keep the constant in a class that
 * the CPU engine never uses.
 *
 * <p>To add a struct, declare it in a C header, with only 64-bit fields, arrays of them and other
 * such structs. List its fields in any {@code .cu} file, as in {@code GS_LAYOUT(gs_side,
 * GS_FIELD(positions), GS_FIELD(offset))}. Then declare the constant in the class that launches the
 * kernel.
 */
public final class Struct<T> {
  private record Field<T>(String name, int offset, int words, Writer<T> writer) {
    /** As {@code GS_FIELD} describes it. */
    String layout() {
      return name + ":" + Long.BYTES * offset + ":" + Long.BYTES * words;
    }
  }

  /** Writes one field. The words start as zero, so it may leave some unwritten. */
  private interface Writer<T> {
    void write(T value, long[] to, int at);
  }

  private final List<Field<T>> fields;
  private final int words;

  private Struct(List<Field<T>> fields, int words) {
    this.fields = fields;
    this.words = words;
  }

  /** The name is that of the C type. */
  public static <T> Builder<T> named(String name) {
    return new Builder<>(name);
  }

  /** The words of one struct. */
  public long[] of(T value) {
    long[] struct = new long[words];
    write(value, struct, 0);
    return struct;
  }

  /** The words of a C array of structs. */
  public long[] ofAll(List<? extends T> values) {
    long[] array = new long[Math.multiplyExact(words, values.size())];
    writeAll(values, array, 0);
    return array;
  }

  private void write(T value, long[] to, int at) {
    for (Field<T> field : fields) {
      field.writer.write(value, to, at + field.offset);
    }
  }

  private void writeAll(List<? extends T> values, long[] to, int at) {
    for (int i = 0; i < values.size(); i++) {
      write(values.get(i), to, at + i * words);
    }
  }

  /** Takes the fields in the order of the C struct. */
  public static final class Builder<T> {
    private final String struct;
    private final List<Field<T>> fields = new ArrayList<>();
    private int words;

    private Builder(String struct) {
      this.struct = struct;
    }

    /** An integer or a pointer. */
    public Builder<T> word(String name, ToLongFunction<T> word) {
      return add(name, 1, (value, to, at) -> to[at] = word.applyAsLong(value));
    }

    /** An integer that is 1 or 0. */
    public Builder<T> flag(String name, Predicate<T> flag) {
      return word(name, value -> flag.test(value) ? 1 : 0);
    }

    /** An array of exactly {@code length} words. */
    public Builder<T> words(String name, int length, Function<T, long[]> array) {
      return add(
          name,
          length,
          (value, to, at) -> {
            long[] given = array.apply(value);
            if (given.length != length) {
              throw wrongLength(name, length, given.length);
            }
            System.arraycopy(given, 0, to, at, length);
          });
    }

    /** A struct within this one. It is all zero if its value is null. */
    public <F> Builder<T> struct(String name, Struct<F> type, Function<T, F> part) {
      return add(
          name,
          type.words,
          (value, to, at) -> {
            F given = part.apply(value);
            if (given != null) {
              type.write(given, to, at);
            }
          });
    }

    /** An array of structs. Those past the end of the list are all zero. */
    public <F> Builder<T> structs(
        String name, Struct<F> type, int length, Function<T, List<F>> parts) {
      return add(
          name,
          type.words * length,
          (value, to, at) -> {
            List<F> given = parts.apply(value);
            if (given.size() > length) {
              throw wrongLength(name, length, given.size());
            }
            type.writeAll(given, to, at);
          });
    }

    /** Fails unless the CUDA library was compiled with just these fields. */
    public Struct<T> checked() {
      return checkedIn(CudaLibrary.get());
    }

    public Struct<T> checkedIn(SharedLibrary library) {
      return checkedAgainst(library.layoutOf(struct));
    }

    /** The layout is the text of a {@code GS_LAYOUT}. */
    Struct<T> checkedAgainst(String layout) {
      List<String> parts = List.of(layout.split(" "));
      List<String> compiled = parts.subList(1, parts.size());
      for (int i = 0; i < Math.max(compiled.size(), fields.size()); i++) {
        String ours = i < fields.size() ? fields.get(i).layout() : "no more fields";
        String theirs = i < compiled.size() ? compiled.get(i) : "no more fields";
        if (!ours.equals(theirs)) {
          throw mismatch(ours, theirs + " (name:offset:bytes)");
        }
      }
      // Compare the sizes too, to catch a last field that both Java and GS_LAYOUT left out.
      if (Long.parseLong(parts.get(0)) != (long) Long.BYTES * words) {
        throw mismatch(Long.BYTES * words + " bytes", parts.get(0));
      }
      return new Struct<>(List.copyOf(fields), words);
    }

    private Builder<T> add(String name, int fieldWords, Writer<T> writer) {
      fields.add(new Field<>(name, words, fieldWords, writer));
      words += fieldWords;
      return this;
    }

    private IllegalStateException mismatch(String ours, String theirs) {
      return new IllegalStateException(
          "The CUDA library is of another build than this jar: in %s, Java has %s where the library has %s."
              .formatted(struct, ours, theirs));
    }

    private IllegalArgumentException wrongLength(String name, int length, int given) {
      return new IllegalArgumentException(
          "%s.%s holds %d elements, not %d.".formatted(struct, name, length, given));
    }
  }
}
