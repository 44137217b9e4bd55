package io.gpuscan.spark.internal.exchange;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.spark.internal.payload.Payload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.spark.unsafe.Platform;

/**
 * Writes payloads as the records of Spark's row serializer, cut into chunks that {@link
 * ChunkReader} checks. Runs of chunks can be joined end to end. Numbers are big-endian.
 *
 * <pre>
 * chunk:   length (4 bytes, never zero), CRC-32C (4), that many bytes of records
 * record:  length (4), the payload
 * </pre>
 *
 * <p>If the records are compressed, by a {@link ChunkCompressor}, the length and the checksum are
 * both inverted. So a damaged sign fails the check too.
 */
final class ChunkWriter {
  static final int HEADER_BYTES = 8;

  /** A chunk stays in a core's cache from its copy to its write. */
  static final int MAX_CHUNK_BYTES = 128 << 10;

  private final FileChannel file;
  private final Buffer memory;
  private final ByteBuffer chunk;
  private final Optional<ChunkCompressor> compressor;
  private final CRC32C checksum = new CRC32C();

  /** The memory holds one chunk. */
  ChunkWriter(FileChannel file, Buffer memory, Optional<ChunkCompressor> compressor) {
    this.compressor = compressor;
    this.file = file;
    this.memory = memory;
    chunk = MemoryUtil.directBuffer(memory.address(), (int) memory.size()).position(HEADER_BYTES);
  }

  void write(Payload payload) throws IOException {
    if (chunk.remaining() < Integer.BYTES) {
      flush();
    }
    chunk.putInt(payload.size());
    for (int done = 0; done < payload.size(); ) {
      if (!chunk.hasRemaining()) {
        flush();
      }
      int bytes = Math.min(payload.size() - done, chunk.remaining());
      long target = memory.address() + chunk.position();
      Platform.copyMemory(payload.base(), payload.offset() + done, null, target, bytes);
      chunk.position(chunk.position() + bytes);
      done += bytes;
    }
  }

  /** Ends the chunk, if it has any bytes. */
  void flush() throws IOException {
    if (chunk.position() == HEADER_BYTES) {
      return;
    }
    int flip = compressor.isPresent() && compressor.get().compress(chunk) ? -1 : 0;
    int length = chunk.position() - HEADER_BYTES;
    checksum.reset();
    checksum.update(chunk.slice(HEADER_BYTES, length));
    chunk.putInt(0, length ^ flip).putInt(Integer.BYTES, (int) checksum.getValue() ^ flip).flip();
    while (chunk.hasRemaining()) {
      file.write(chunk);
    }
    chunk.clear().position(HEADER_BYTES);
  }
}
