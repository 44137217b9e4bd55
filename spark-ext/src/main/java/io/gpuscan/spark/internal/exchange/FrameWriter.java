package io.gpuscan.spark.internal.exchange;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.spark.internal.pack.Payload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.spark.unsafe.Platform;

/**
 * Writes payloads as the records of Spark's row serializer, cut into frames that {@link
 * FrameReader} checks. Runs of frames can be joined end to end. Numbers are big-endian.
 *
 * <pre>
 * frame:   length (4 bytes, never zero), CRC-32C (4), that many bytes of records
 * record:  length (4), the payload
 * </pre>
 *
 * <p>If the records are compressed, by a {@link FrameCompressor}, the length and the checksum are
 * both inverted. So a damaged sign fails the check too.
 */
final class FrameWriter {
  static final int HEADER_BYTES = 8;

  /** A frame stays in a core's cache from its copy to its write. */
  static final int MAX_FRAME_BYTES = 128 << 10;

  private final FileChannel file;
  private final Buffer memory;
  private final ByteBuffer frame;
  private final Optional<FrameCompressor> compressor;
  private final CRC32C checksum = new CRC32C();

  /** The memory holds one frame. */
  FrameWriter(FileChannel file, Buffer memory, Optional<FrameCompressor> compressor) {
    this.compressor = compressor;
    this.file = file;
    this.memory = memory;
    frame = MemoryUtil.directBuffer(memory.address(), (int) memory.size()).position(HEADER_BYTES);
  }

  void write(Payload payload) throws IOException {
    if (frame.remaining() < Integer.BYTES) {
      flush();
    }
    frame.putInt(payload.size());
    for (int done = 0; done < payload.size(); ) {
      if (!frame.hasRemaining()) {
        flush();
      }
      int bytes = Math.min(payload.size() - done, frame.remaining());
      long target = memory.address() + frame.position();
      Platform.copyMemory(payload.base(), payload.offset() + done, null, target, bytes);
      frame.position(frame.position() + bytes);
      done += bytes;
    }
  }

  /** Ends the frame, if it has any bytes. */
  void flush() throws IOException {
    if (frame.position() == HEADER_BYTES) {
      return;
    }
    int flip = compressor.isPresent() && compressor.get().compress(frame) ? -1 : 0;
    int length = frame.position() - HEADER_BYTES;
    checksum.reset();
    checksum.update(frame.slice(HEADER_BYTES, length));
    frame.putInt(0, length ^ flip).putInt(Integer.BYTES, (int) checksum.getValue() ^ flip).flip();
    while (frame.hasRemaining()) {
      file.write(frame);
    }
    frame.clear().position(HEADER_BYTES);
  }
}
