package io.gpuscan.spark.internal.exchange;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.spark.SparkEnv;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;

/**
 * Compresses a map task's chunks for as long as that pays. Prose and JSON shrink several times
 * over. Codes, identifiers and narrowed numbers hardly do, and compressing them would cost more
 * than the rest of the shuffle.
 */
final class ChunkCompressor {
  /** A trial spans many chunks, because one may hold only a single column. */
  private static final long TRIAL_BYTES = 1 << 20;

  /** After a trial that saved less than a third, this many bytes are left uncompressed. */
  private static final long PAUSE_BYTES = 32 * TRIAL_BYTES;

  private final CompressionCodec codec = codec();
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private long tried;
  private long saved;
  private long paused;

  /** The one that the application has chosen for Spark's own shuffles. */
  static CompressionCodec codec() {
    return CompressionCodec$.MODULE$.createCodec(SparkEnv.get().conf());
  }

  /**
   * Compresses the chunk's records in place if that makes them smaller, and returns whether it did.
   */
  boolean compress(ByteBuffer chunk) throws IOException {
    int length = chunk.position() - ChunkWriter.HEADER_BYTES;
    if (paused > 0) {
      paused -= length;
      return false;
    }
    byte[] records = new byte[length];
    chunk.get(ChunkWriter.HEADER_BYTES, records);
    output.reset();
    try (OutputStream compressing = codec.compressedOutputStream(output)) {
      compressing.write(records);
    }
    judge(length, Math.max(0, length - output.size()));
    if (output.size() >= length) {
      return false;
    }
    chunk.position(ChunkWriter.HEADER_BYTES).put(output.toByteArray());
    return true;
  }

  private void judge(int bytes, int saving) {
    tried += bytes;
    saved += saving;
    if (tried >= TRIAL_BYTES) {
      paused = 3 * saved < tried ? PAUSE_BYTES : 0;
      tried = 0;
      saved = 0;
    }
  }
}
