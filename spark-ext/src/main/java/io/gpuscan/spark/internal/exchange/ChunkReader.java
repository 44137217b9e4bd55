package io.gpuscan.spark.internal.exchange;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.spark.io.CompressionCodec;

/** The records that {@link ChunkWriter} wrote. No byte passes before its chunk is checked. */
final class ChunkReader extends InputStream {
  private final InputStream chunks;
  private final CRC32C checksum = new CRC32C();
  private byte[] stored = {};
  private ByteBuffer chunk = ByteBuffer.allocate(0);

  /** These two are null until a chunk is compressed. */
  private CompressionCodec codec;

  private byte[] expanded;

  ChunkReader(InputStream chunks) {
    this.chunks = chunks;
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(chunk.get()) : -1;
  }

  @Override
  public int read(byte[] target, int offset, int most) throws IOException {
    if (most > 0 && !fill()) {
      return -1;
    }
    int bytes = Math.min(most, chunk.remaining());
    chunk.get(target, offset, bytes);
    return bytes;
  }

  @Override
  public void close() throws IOException {
    chunks.close();
  }

  /** False at the end. */
  private boolean fill() throws IOException {
    if (chunk.hasRemaining()) {
      return true;
    }
    ByteBuffer header = ByteBuffer.wrap(chunks.readNBytes(ChunkWriter.HEADER_BYTES));
    if (!header.hasRemaining()) {
      return false;
    }
    require(header.remaining() == ChunkWriter.HEADER_BYTES, "it ends inside a header");
    int flip = header.getInt(0) >> 31;
    int length = header.getInt() ^ flip;
    require(
        length > 0 && length <= ChunkWriter.MAX_CHUNK_BYTES, "a chunk has an impossible length");
    stored = length <= stored.length ? stored : new byte[length];
    require(chunks.readNBytes(stored, 0, length) == length, "it ends inside a chunk");
    checksum.reset();
    checksum.update(stored, 0, length);
    require((int) checksum.getValue() == (header.getInt() ^ flip), "a chunk fails its checksum");
    chunk = flip == 0 ? ByteBuffer.wrap(stored, 0, length) : expand(length);
    return true;
  }

  private ByteBuffer expand(int length) throws IOException {
    if (codec == null) {
      codec = ChunkCompressor.codec();
      expanded = new byte[ChunkWriter.MAX_CHUNK_BYTES];
    }
    try (InputStream records =
        codec.compressedInputStream(new ByteArrayInputStream(stored, 0, length))) {
      return ByteBuffer.wrap(expanded, 0, records.readNBytes(expanded, 0, expanded.length));
    }
  }

  /** Never an EOFException, which Spark's serializer would take for the end of its records. */
  private static void require(boolean sound, String damage) throws IOException {
    if (!sound) {
      throw new IOException("A shuffle block is corrupt: " + damage + ".");
    }
  }
}
