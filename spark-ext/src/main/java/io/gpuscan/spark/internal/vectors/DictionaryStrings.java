package io.gpuscan.spark.internal.vectors;

import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The strings of Spark's encoded vectors. Spark makes a new copy of an entry for each row that has
 * it. This decodes an entry once, and keeps it for as long as the dictionary is in use.
 */
final class DictionaryStrings implements StringSource {
  /** Once it holds more text than this, it forgets its entries at the next batch. */
  private static final int MAX_KEPT_BYTES = 2 << 20;

  private static final long UNSEEN = -1;

  /**
   * By dictionary id: the entry's start in the text in the high half, and its length in the low.
   */
  private long[] entries = new long[0];

  private byte[] text = new byte[0];
  private int used;
  private Object dictionary;
  private WritableColumnVector vector;
  private WritableColumnVector ids;

  /** Starts on a batch. */
  DictionaryStrings open(WritableColumnVector encoded) {
    vector = encoded;
    ids = encoded.getDictionaryIds();
    Object current = Dictionaries.identity(encoded);
    if (current != dictionary || used > MAX_KEPT_BYTES) {
      dictionary = current;
      Arrays.fill(entries, UNSEEN);
      used = 0;
    }
    return this;
  }

  /** It is good until the next batch. */
  UTF8String get(int row) {
    long entry = entry(row);
    return UTF8String.fromBytes(text, (int) (entry >>> 32), (int) entry);
  }

  @Override
  public int length(int row) {
    return (int) entry(row);
  }

  @Override
  public void copy(VectorRange range, long target) {
    long at = target;
    for (int value = 0; value < range.values(); value++) {
      at = copy(range.rowOfValue(value), at);
    }
  }

  /** It copies whole words, which the padding of the text and of every column allows. */
  private long copy(int row, long target) {
    long entry = entry(row);
    long source = Platform.BYTE_ARRAY_OFFSET + (entry >>> 32);
    int length = (int) entry;
    Platform.putLong(null, target, Platform.getLong(text, source));
    for (int done = 8; done < length; done += 8) {
      Platform.putLong(null, target + done, Platform.getLong(text, source + done));
    }
    return target + length;
  }

  private long entry(int row) {
    int id = ids.getDictId(row);
    long entry = id < entries.length ? entries[id] : UNSEEN;
    return entry != UNSEEN ? entry : decode(id, row);
  }

  /**
   * Decodes an entry. The id comes from a file and may be corrupt, so the dictionary must accept it
   * before any array is grown to fit it.
   */
  private long decode(int id, int row) {
    byte[] value = vector.getBinary(row);
    if (id >= entries.length) {
      int known = entries.length;
      entries = Arrays.copyOf(entries, Math.max(id + 1, 2 * known));
      Arrays.fill(entries, known, entries.length, UNSEEN);
    }
    int needed = Math.addExact(used + Long.BYTES, value.length);
    if (needed > text.length) {
      text = Arrays.copyOf(text, Math.max(needed, text.length + text.length / 2));
    }
    System.arraycopy(value, 0, text, used, value.length);
    entries[id] = (long) used << 32 | value.length;
    used += value.length;
    return entries[id];
  }
}
