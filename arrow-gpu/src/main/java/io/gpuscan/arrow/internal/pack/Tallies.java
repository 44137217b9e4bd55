package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.monoid.Monoid;
import java.math.BigInteger;
import java.util.List;

/**
 * Sums and counts by bucket, which a {@link Packer} adds to. Each is exact, so it depends neither
 * on the engine, nor on the order of the rows, nor on how they were divided into tables.
 *
 * <p>A tally is a count of terms, the bits of the largest magnitude among floating terms, and some
 * digits. Every double is a whole multiple of 2<sup>-1075</sup>, so a sum of doubles is an integer
 * in that unit, kept in digits of 32 bits. Each digit has a word to itself, so nothing carries
 * until the sum is read. A sum of integers uses three digits: the wrapped sum, and the sums of the
 * low and of the high halves of the magnitudes. {@code native/src/pack/sums.cu} adds in the same
 * way.
 */
public final class Tallies {
  /** For a packer that is to add nothing up. */
  public static final Tallies NONE = new Tallies(List.of(), 0);

  /** The most rows that may be added. With more, the word of a digit might overflow. */
  public static final long MAX_ROWS = Integer.MAX_VALUE;

  /** A sum of doubles counts units of two to this power. */
  public static final int UNIT_EXPONENT = -1075;

  private static final int TERMS = 0;
  private static final int LARGEST = 1;
  private static final int DIGITS = 2;

  /** The words of one tally. The largest double ends in the 66th digit. */
  static final int WORDS = DIGITS + 66;

  private static final long LOW_HALF = 0xFFFFFFFFL;
  private static final long HIDDEN_BIT = 1L << 52;

  /** What a row adds to a tally, if none of the argument columns is NULL. */
  public record Term(Monoid.Addend addend, List<Integer> arguments) {}

  /**
   * One tally, read out.
   *
   * @param value of integers, their sum wrapped to 64 bits; of doubles, their sum in units
   * @param magnitude of integers, the sum of their magnitudes
   * @param largest of doubles, the largest magnitude. Unless it is finite, the value means nothing.
   */
  public record Sum(long terms, BigInteger value, BigInteger magnitude, double largest) {}

  private final List<Term> terms;

  /** For each term, the tallies of the buckets. */
  private final long[][] words;

  public Tallies(List<Term> terms, int buckets) {
    this.terms = terms;
    words = new long[terms.size()][WORDS * buckets];
  }

  public Sum sum(int term, int bucket) {
    long[] tallies = words[term];
    int at = WORDS * bucket;
    if (terms.get(term).addend == Monoid.Addend.REAL) {
      return new Sum(
          tallies[at + TERMS],
          join(tallies, at + DIGITS, at + WORDS),
          BigInteger.ZERO,
          Double.longBitsToDouble(tallies[at + LARGEST]));
    }
    return new Sum(
        tallies[at + TERMS],
        BigInteger.valueOf(tallies[at + DIGITS]),
        join(tallies, at + DIGITS + 1, at + DIGITS + 3),
        0);
  }

  List<Term> terms() {
    return terms;
  }

  /** Adds each row of a table in host memory to the tallies of its bucket. */
  void addRows(Table table, int[] bucketOf) {
    for (int t = 0; t < words.length; t++) {
      Column[] arguments =
          terms.get(t).arguments.stream().map(table::column).toArray(Column[]::new);
      switch (terms.get(t).addend) {
        case REAL -> addReals(arguments[0], table.rows(), bucketOf, words[t]);
        case INTEGER -> addIntegers(arguments[0], table.rows(), bucketOf, words[t]);
        default -> count(arguments, table.rows(), bucketOf, words[t]);
      }
    }
  }

  /**
   * Adds the tallies that a GPU made. They lie in {@code more} from an index, by term and bucket.
   */
  void addWords(long[] more, int from) {
    int next = from;
    for (long[] tallies : words) {
      for (int at = 0; at < tallies.length; at += WORDS, next += WORDS) {
        long largest = Math.max(tallies[at + LARGEST], more[next + LARGEST]);
        for (int word = 0; word < WORDS; word++) {
          tallies[at + word] += more[next + word];
        }
        tallies[at + LARGEST] = largest;
      }
    }
  }

  private static BigInteger join(long[] digits, int from, int to) {
    BigInteger sum = BigInteger.ZERO;
    for (int at = from; at < to; at++) {
      if (digits[at] != 0) {
        sum = sum.add(BigInteger.valueOf(digits[at]).shiftLeft(32 * (at - from)));
      }
    }
    return sum;
  }

  private static void addReals(Column values, int rows, int[] bucketOf, long[] tallies) {
    for (int row = 0; row < rows; row++) {
      if (values.isValid(row)) {
        addReal(Double.doubleToLongBits(values.real(row)), tallies, WORDS * bucketOf[row]);
      }
    }
  }

  /** The 53 bits of a double lie across three digits, which its exponent picks. */
  private static void addReal(long bits, long[] tallies, int at) {
    long magnitude = bits & Long.MAX_VALUE;
    int exponent = (int) (magnitude >>> 52);
    long fraction = magnitude & HIDDEN_BIT - 1;
    long significand = exponent == 0 ? fraction << 1 : fraction | HIDDEN_BIT;
    long sign = bits >> 63 | 1;
    int shift = exponent & 31;
    long upper = significand >>> 32 - shift;
    int digit = at + DIGITS + (exponent >>> 5);
    tallies[digit] += sign * (significand << shift & LOW_HALF);
    tallies[digit + 1] += sign * (upper & LOW_HALF);
    tallies[digit + 2] += sign * (upper >>> 32);
    tallies[at + TERMS]++;
    if (magnitude > tallies[at + LARGEST]) {
      tallies[at + LARGEST] = magnitude;
    }
  }

  private static void addIntegers(Column values, int rows, int[] bucketOf, long[] tallies) {
    for (int row = 0; row < rows; row++) {
      if (values.isValid(row)) {
        int at = WORDS * bucketOf[row];
        long term = values.bits(row);
        long magnitude = Math.abs(term);
        tallies[at + TERMS]++;
        tallies[at + DIGITS] += term;
        tallies[at + DIGITS + 1] += magnitude & LOW_HALF;
        tallies[at + DIGITS + 2] += magnitude >>> 32;
      }
    }
  }

  private static void count(Column[] arguments, int rows, int[] bucketOf, long[] tallies) {
    for (int row = 0; row < rows; row++) {
      boolean counts = true;
      for (Column argument : arguments) {
        counts &= argument.isValid(row);
      }
      tallies[WORDS * bucketOf[row] + TERMS] += counts ? 1 : 0;
    }
  }
}
