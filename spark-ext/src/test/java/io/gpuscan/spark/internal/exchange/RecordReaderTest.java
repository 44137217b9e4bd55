package io.gpuscan.spark.internal.exchange;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.payload.Payload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordReaderTest {
  private static final int CHUNK = ChunkWriter.MAX_CHUNK_BYTES;

  @TempDir Path folder;
  private final Random random = new Random(1);

  @Test
  void oneReaderGivesThePayloadsOfManyBlocks() throws IOException {
    RecordReader reader = new RecordReader();
    int[] sizes = {8, 1000, CHUNK - 16, CHUNK - 8, CHUNK, 3 * CHUNK, 9 * CHUNK + 8};
    for (int block = 0; block < 20; block++) {
      List<byte[]> payloads = new ArrayList<>();
      for (int i = random.nextInt(12); i > 0; i--) {
        payloads.add(randomBytes(sizes[random.nextInt(sizes.length)]));
      }
      InputStream bytes = new ChunkReader(new ByteArrayInputStream(written(payloads)));

      for (byte[] payload : payloads) {
        assertThat(Arrays.mismatch(reader.next(bytes).toBytes(), payload)).isEqualTo(-1);
      }
      assertThat(reader.next(bytes)).isNull();
    }
  }

  /** Spark reads so when it checks the start of a block ahead of time. */
  @Test
  void smallReadsGiveTheSameBytes() throws IOException {
    byte[] payload = randomBytes(3 * CHUNK);
    InputStream bytes = new ChunkReader(new ByteArrayInputStream(written(List.of(payload))));

    bytes.skipNBytes(Integer.BYTES);

    assertThat(Arrays.mismatch(bytes.readAllBytes(), payload)).isEqualTo(-1);
    assertThat(bytes.read()).isEqualTo(-1);
  }

  @Test
  void aBlockThatEndsBetweenTheChunksOfARecordIsRefused() throws IOException {
    byte[] first = Arrays.copyOf(written(List.of(randomBytes(2 * CHUNK))), CHUNK);

    assertThatThrownBy(
            () -> new RecordReader().next(new ChunkReader(new ByteArrayInputStream(first))))
        .hasMessage("A shuffle block ends inside a record.");
  }

  private byte[] randomBytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  private byte[] written(List<byte[]> payloads) throws IOException {
    Path path = Files.createTempFile(folder, "block", "");
    try (FileChannel file = FileChannel.open(path, CREATE, WRITE);
        EngineStream memory = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      ChunkWriter chunks = new ChunkWriter(file, memory.allocate(CHUNK), Optional.empty());
      for (byte[] payload : payloads) {
        chunks.write(Payload.of(payload));
      }
      chunks.flush();
    }
    return Files.readAllBytes(path);
  }
}
