package io.gpuscan.spark.internal.exchange;

import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * Compresses a map task's frames for as long as that pays. Prose and JSON shrink several times
 * over. Codes, identifiers and narrowed numbers hardly do, and compressing them would cost more
 * than the rest of the shuffle.
 */
final class FrameCompressor {
  /** A trial spans many frames, because one may hold only a single column. */
  private static final long TRIAL_BYTES = 1 << 20;

  /** After a trial that saved less than a third, so many bytes pass as they are. */
  private static final long PAUSE_BYTES = 32 * TRIAL_BYTES;

  private final LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
  private final ByteBuffer output;
  private long tried;
  private long saved;
  private long paused;

  /** The memory owns a buffer of about one frame. */
  FrameCompressor(Memory memory, int frameBytes) {
    int bytes = FrameWriter.HEADER_BYTES + lz4.maxCompressedLength(frameBytes);
    output = MemoryUtil.directBuffer(memory.allocate(bytes).address(), bytes);
  }

  /**
   * Returns the frame itself, or a smaller one that lasts until the next call. In both, the bytes
   * lie between the header and the position.
   */
  ByteBuffer compress(ByteBuffer frame) {
    int start = FrameWriter.HEADER_BYTES;
    int length = frame.position() - start;
    if (paused > 0) {
      paused -= length;
      return frame;
    }
    output.clear();
    int compressed = lz4.compress(frame, start, length, output, start, output.capacity() - start);
    judge(length, Math.max(0, length - compressed));
    return compressed < length ? output.position(start + compressed) : frame;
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
