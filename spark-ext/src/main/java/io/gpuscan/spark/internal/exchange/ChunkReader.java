package io.gpuscan.spark.internal.exchange;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.apache.spark.io.CompressionCodec;

/** The records that {@link ChunkWriter} wrote. No byte passes before its chunk is checked. */
final class ChunkReader extends InputStream {
  private final InputStream chunks;
  private final CRC32C checksum = new CRC32C();

  /** The rest of a chunk that the caller had no room for. */
  private ByteBuffer pending = ByteBuffer.allocate(0);

  /** Null until a chunk is compressed. */
  private CompressionCodec codec;

  ChunkReader(InputStream chunks) {
    this.chunks = chunks;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  /** Given room for any chunk, it reads one straight into the target. */
  @Override
  public int read(byte[] target, int offset, int most) throws IOException {
    if (most > 0 && !pending.hasRemaining()) {
      if (most >= ChunkWriter.MAX_CHUNK_BYTES) {
        return readChunk(target, offset);
      }
      byte[] chunk = new byte[ChunkWriter.MAX_CHUNK_BYTES];
      int length = readChunk(chunk, 0);
      if (length < 0) {
        return -1;
      }
      pending = ByteBuffer.wrap(chunk, 0, length);
    }
    int bytes = Math.min(most, pending.remaining());
    pending.get(target, offset, bytes);
    return bytes;
  }

  @Override
  public void close() throws IOException {
    chunks.close();
  }

  /** Returns how many bytes of records the next chunk had, or -1 at the end. */
  private int readChunk(byte[] target, int offset) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(chunks.readNBytes(ChunkWriter.HEADER_BYTES));
    if (!header.hasRemaining()) {
      return -1;
    }
    require(header.remaining() == ChunkWriter.HEADER_BYTES, "it ends inside a header");
    int flip = header.getInt(0) >> 31;
    int length = header.getInt() ^ flip;
    require(
        length > 0 && length <= ChunkWriter.MAX_CHUNK_BYTES, "a chunk has an impossible length");
    require(chunks.readNBytes(target, offset, length) == length, "it ends inside a chunk");
    checksum.reset();
    checksum.update(target, offset, length);
    require((int) checksum.getValue() == (header.getInt() ^ flip), "a chunk fails its checksum");
    return flip == 0 ? length : expand(target, offset, length);
  }

  /** Replaces compressed bytes with their records, and returns the length of those. */
  private int expand(byte[] target, int offset, int length) throws IOException {
    if (codec == null) {
      codec = ChunkCompressor.codec();
    }
    byte[] compressed = Arrays.copyOfRange(target, offset, offset + length);
    try (InputStream records = codec.compressedInputStream(new ByteArrayInputStream(compressed))) {
      return records.readNBytes(target, offset, ChunkWriter.MAX_CHUNK_BYTES);
    }
  }

  /**
   * Reports damage, and never as an EOFException, which Spark's serializer would take for a clean
   * end.
   */
  private static void require(boolean sound, String damage) throws IOException {
    if (!sound) {
      throw new IOException("A shuffle block is corrupt: " + damage + ".");
    }
  }
}
