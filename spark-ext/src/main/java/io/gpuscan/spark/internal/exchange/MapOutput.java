package io.gpuscan.spark.internal.exchange;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.spill.PayloadPages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;

/**
 * Puts a map task's payloads in the order of their buckets. When its memory is full it spills them
 * as a run, and it merges the runs at the end.
 */
final class MapOutput {
  private final TaskScope scope;
  private final PayloadPages pages;
  private final Buffer chunk;
  private final Optional<ChunkCompressor> compressor;
  private final List<List<Supplier<Payload>>> held;

  /** For each run, where each bucket starts in the spill file, and where the last ends. */
  private final List<long[]> runs = new ArrayList<>();

  private FileChannel spills;

  MapOutput(TaskScope scope, int buckets, boolean mayCompress) {
    this.scope = scope;
    pages = new PayloadPages(scope, scope::memory);
    long chunkBytes = Math.min(ChunkWriter.MAX_CHUNK_BYTES, scope.conf().taskBytes() / 16);
    scope.reserve(chunkBytes);
    chunk = scope.memory().allocate(chunkBytes);
    compressor = mayCompress ? Optional.of(new ChunkCompressor()) : Optional.empty();
    held = Stream.<List<Supplier<Payload>>>generate(ArrayList::new).limit(buckets).toList();
    scope.onEviction(this::evict);
  }

  private void evict() {
    try {
      if (held.stream().anyMatch(payloads -> !payloads.isEmpty())) {
        spill();
      }
    } catch (IOException failure) {
      throw new UncheckedIOException("Cannot spill a map task's output: " + failure, failure);
    }
  }

  /** The caller may reuse the payload's memory at once. */
  void add(int bucket, Payload payload) throws IOException {
    Optional<Supplier<Payload>> copy = pages.keep(payload);
    held.get(bucket).add(copy.orElse(() -> payload));
    if (copy.isEmpty()) {
      spill();
    }
  }

  /** Returns the length of each bucket. */
  long[] writeTo(FileChannel file) throws IOException {
    long[] lengths = new long[held.size()];
    ChunkWriter chunks = new ChunkWriter(file, chunk, compressor);
    for (int bucket = 0; bucket < lengths.length; bucket++) {
      long start = file.position();
      for (long[] run : runs) {
        copy(run[bucket], run[bucket + 1], file);
      }
      drain(bucket, chunks);
      lengths[bucket] = file.position() - start;
    }
    return lengths;
  }

  private void delete(Path path) {
    try {
      spills.close();
      Files.deleteIfExists(path);
    } catch (IOException failure) {
      throw new UncheckedIOException("Cannot delete the spill file " + path, failure);
    }
  }

  private void spill() throws IOException {
    if (spills == null) {
      Path path =
          SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2().toPath();
      spills = FileChannel.open(path, CREATE, READ, WRITE);
      scope.onClose(() -> delete(path));
    }
    ChunkWriter chunks = new ChunkWriter(spills, chunk, compressor);
    long[] starts = new long[held.size() + 1];
    starts[0] = spills.position();
    for (int bucket = 0; bucket < held.size(); bucket++) {
      drain(bucket, chunks);
      starts[bucket + 1] = spills.position();
    }
    runs.add(starts);
    pages.free();
    scope.spilled(Metric.MAP_SPILL_BYTES, starts[held.size()] - starts[0]);
  }

  private void drain(int bucket, ChunkWriter chunks) throws IOException {
    scope.checkCancelled();
    for (Supplier<Payload> payload : held.get(bucket)) {
      chunks.write(payload.get());
    }
    chunks.flush();
    held.get(bucket).clear();
  }

  private void copy(long from, long to, FileChannel file) throws IOException {
    for (long at = from; at < to; ) {
      long copied = spills.transferTo(at, to - at, file);
      if (copied == 0) {
        throw new IOException("A spill file is shorter than what was written to it.");
      }
      at += copied;
    }
  }
}
