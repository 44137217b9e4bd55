package io.gpuscan.spark.internal.exchange;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.spark.io.CompressionCodec;

/** The records that {@link FrameWriter} wrote. No byte passes before its frame is checked. */
final class FrameReader extends InputStream {
  private final InputStream frames;
  private final CRC32C checksum = new CRC32C();
  private byte[] stored = {};
  private ByteBuffer frame = ByteBuffer.allocate(0);

  /** These two are null until a frame is compressed. */
  private CompressionCodec codec;

  private byte[] expanded;

  FrameReader(InputStream frames) {
    this.frames = frames;
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(frame.get()) : -1;
  }

  @Override
  public int read(byte[] target, int offset, int most) throws IOException {
    if (most > 0 && !fill()) {
      return -1;
    }
    int bytes = Math.min(most, frame.remaining());
    frame.get(target, offset, bytes);
    return bytes;
  }

  @Override
  public void close() throws IOException {
    frames.close();
  }

  /** False at the end. */
  private boolean fill() throws IOException {
    if (frame.hasRemaining()) {
      return true;
    }
    ByteBuffer header = ByteBuffer.wrap(frames.readNBytes(FrameWriter.HEADER_BYTES));
    if (!header.hasRemaining()) {
      return false;
    }
    require(header.remaining() == FrameWriter.HEADER_BYTES, "it ends inside a header");
    int flip = header.getInt(0) >> 31;
    int length = header.getInt() ^ flip;
    require(
        length > 0 && length <= FrameWriter.MAX_FRAME_BYTES, "a frame has an impossible length");
    stored = length <= stored.length ? stored : new byte[length];
    require(frames.readNBytes(stored, 0, length) == length, "it ends inside a frame");
    checksum.reset();
    checksum.update(stored, 0, length);
    require((int) checksum.getValue() == (header.getInt() ^ flip), "a frame fails its checksum");
    frame = flip == 0 ? ByteBuffer.wrap(stored, 0, length) : expand(length);
    return true;
  }

  private ByteBuffer expand(int length) throws IOException {
    if (codec == null) {
      codec = FrameCompressor.codec();
      expanded = new byte[FrameWriter.MAX_FRAME_BYTES];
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
