package io.gpuscan.spark.internal.exchange;

import io.gpuscan.spark.internal.payload.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/**
 * Finds the payloads in the shuffle blocks of one task. They all pass through one array, which
 * stays in the cache, and always has room for {@link ChunkReader} to put a whole chunk in it.
 */
final class RecordReader {
  private static final int MIN_BYTES = 4 * ChunkWriter.MAX_CHUNK_BYTES;

  private byte[] buffer = {};

  /** The bytes from the start to the end have been read, but not yet given out. */
  private int start;

  private int end;

  /** The block's next payload, which is good until the next call. Null at the block's end. */
  Payload next(InputStream block) throws IOException {
    if (!fill(block, Integer.BYTES) && start == end) {
      start = 0;
      end = 0;
      return null;
    }
    int header = take(block, Integer.BYTES);
    int size = ByteBuffer.wrap(buffer).getInt(header);
    int at = take(block, size);
    return new Payload(buffer, (long) Platform.BYTE_ARRAY_OFFSET + at, size);
  }

  /** Consumes this many bytes, and returns where they start in the buffer. */
  private int take(InputStream block, int bytes) throws IOException {
    if (!fill(block, bytes)) {
      throw new IOException("A shuffle block ends inside a record.");
    }
    start += bytes;
    return start - bytes;
  }

  /** Reads until this many bytes are waiting in the buffer. False if the block ends first. */
  private boolean fill(InputStream block, int bytes) throws IOException {
    long room = (long) bytes + ChunkWriter.MAX_CHUNK_BYTES;
    if (end - start < bytes && buffer.length - start < room) {
      long grown =
          Math.min(ByteArrayMethods.MAX_ROUNDED_ARRAY_LENGTH, Math.max(MIN_BYTES, room + room / 8));
      byte[] target = buffer.length < room ? new byte[(int) grown] : buffer;
      System.arraycopy(buffer, start, target, 0, end - start);
      buffer = target;
      end -= start;
      start = 0;
    }
    while (end - start < bytes) {
      int read = block.read(buffer, end, buffer.length - end);
      if (read <= 0) {
        return false;
      }
      end += read;
    }
    return true;
  }
}
