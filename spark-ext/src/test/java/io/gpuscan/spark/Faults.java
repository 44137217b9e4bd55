package io.gpuscan.spark;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static org.apache.spark.sql.functions.udf;

import io.gpuscan.arrow.internal.runtime.CudaEngine;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.TestBlockId;

/** Things that go wrong on an executor, once each. A marker file says that one has happened. */
final class Faults {
  private Faults() {}

  /** Registers fault(name, id), which gives id back, and strikes at one id. */
  static void register(SparkSession session, Path markers, long atId) {
    String folder = markers.toString();
    UDF2<String, Long, Long> fault =
        (name, id) -> {
          if (id == atId && new File(folder, name).createNewFile()) {
            strike(name);
          }
          return id;
        };
    session.udf().register("fault", udf(fault, DataTypes.LongType));
    session
        .udf()
        .register(
            "steady", udf((UDF1<Long, Long>) id -> id, DataTypes.LongType).asNondeterministic());
    session
        .udf()
        .register(
            "coin",
            udf(
                (UDF2<String, Long, Integer>) (name, id) -> new Random().nextInt(100),
                DataTypes.IntegerType));
    session
        .udf()
        .register(
            "declared_coin",
            udf(
                    (UDF2<String, Long, Integer>) (name, id) -> new Random().nextInt(100),
                    DataTypes.IntegerType)
                .asNondeterministic());
  }

  private static void strike(String name) throws InterruptedException {
    switch (name) {
      case "throw" -> throw new IllegalStateException("a task fails once");
      case "exit" -> Runtime.getRuntime().halt(1);
      // The stream stays open, as its close would report the fault before an operator meets it.
      case "trap" -> CudaEngine.get(0).openStream(0).fault();
      case "stall" -> Thread.sleep(300_000);
      case "lose" ->
          list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()).stream()
              .filter(file -> file.getName().startsWith("shuffle_"))
              .forEach(File::delete);
      default -> throw new IllegalArgumentException(name);
    }
  }

  /** The same rows in each partition, in another order every time it is computed. */
  static Dataset<Long> reordered(Dataset<Long> ids) {
    MapPartitionsFunction<Long, Long> reorder =
        rows -> {
          List<Long> all = new ArrayList<>();
          rows.forEachRemaining(all::add);
          Collections.shuffle(all);
          return all.iterator();
        };
    return ids.mapPartitions(reorder, Encoders.LONG());
  }

  /** Forgets all map output, so that a rerun computes it again. */
  static void loseShuffles(MapOutputTrackerMaster tracker) {
    List.of("127.0.0.1", "localhost").forEach(tracker::removeOutputsOnHost);
  }

  /**
   * Runs local jobs while storage holds all but 12 MiB of Spark's memory, and will not give it up.
   */
  static <T> T withExecutionMemoryTaken(Supplier<T> jobs) {
    MemoryManager memory = SparkEnv.get().memoryManager();
    long bytes = memory.maxOnHeapStorageMemory() - memory.storageMemoryUsed() - (12 << 20);
    if (!memory.acquireStorageMemory(new TestBlockId("taken"), bytes, MemoryMode.ON_HEAP)) {
      throw new IllegalStateException("Spark would not give up " + bytes + " bytes.");
    }
    try {
      return jobs.get();
    } finally {
      memory.releaseStorageMemory(bytes, MemoryMode.ON_HEAP);
    }
  }

  static List<String> leaksOnExecutors(JavaSparkContext context) {
    return context
        .parallelize(Collections.nCopies(8, 0), 8)
        .flatMap(unused -> Leaks.inThisJvm().iterator())
        .collect();
  }
}
