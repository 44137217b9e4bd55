package io.gpuscan.benchmarks;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;

/** What it takes to start NVIDIA's RAPIDS Accelerator, and to know that it ran. */
final class Rapids {
  static final String PARTITIONS = "spark.sql.shuffle.partitions";

  private static final String JAR_VARIABLE = "GPUSCAN_RAPIDS_JAR";

  private final String jar;
  private final Map<String, String> settings;

  Rapids(String jar, Map<String, String> settings) {
    this.jar = jar;
    this.settings = settings;
  }

  /** Finds the jar, and adds our settings to the user's, which stay. */
  static Rapids find(String sparkVersion, Map<String, String> userSettings) throws IOException {
    String jar = System.getenv(JAR_VARIABLE);
    if (jar == null) {
      throw new IllegalArgumentException(
          JAR_VARIABLE + " names no jar. For an offline host, use dev/offline/pack.py --rapids.");
    }
    String shuffleManager =
        "com.nvidia.spark.rapids.spark%s.RapidsShuffleManager"
            .formatted(sparkVersion.replace(".", ""));
    try (ZipFile contents = new ZipFile(jar)) {
      if (contents.getEntry(shuffleManager.replace('.', '/') + ".class") == null) {
        throw new IllegalArgumentException(
            "RAPIDS does not run on Spark %s. First run mvn package -DskipTests -Dspark.version=4.1.3."
                .formatted(sparkVersion));
      }
    }
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.plugins", "com.nvidia.spark.SQLPlugin");
    settings.put("spark.shuffle.manager", shuffleManager);
    settings.put("spark.rapids.memory.pinnedPool.size", "8g");
    settings.put("spark.rapids.sql.concurrentGpuTasks", "4");
    // RAPIDS takes its pool when it starts, and by default that is all of the card's free memory.
    settings.put("spark.rapids.memory.gpu.allocFraction", "0.4");
    settings.put("spark.rapids.memory.gpu.minAllocFraction", "0");
    settings.putAll(userSettings);
    return new Rapids(jar, settings);
  }

  /** RAPIDS adds its classes to the loader that spark-submit makes for these jars. */
  List<String> submitOptions() {
    return List.of("--jars", jar);
  }

  Map<String, String> settings() {
    return settings;
  }

  /** RAPIDS is fastest with few shuffle partitions. Our windows would spill with so few. */
  String partitionsWhenAlone() {
    return settings.getOrDefault(PARTITIONS, "16");
  }

  /** In this mode RAPIDS inspects each plan, needs no GPU, and leaves the work to Spark. */
  boolean onlyExplains() {
    return "explainOnly".equalsIgnoreCase(settings.get("spark.rapids.sql.mode"));
  }

  /** RAPIDS leaves what it cannot run to Spark, with no error. */
  void requireGpuOperators(Timing timing) {
    List<String> names =
        timing.operators().stream()
            .filter(one -> !one.isOurs())
            .map(Timing.Operator::name)
            .toList();
    if (timing.finished()
        && !onlyExplains()
        && names.stream().noneMatch(name -> name.startsWith("Gpu"))) {
      throw new IllegalStateException("RAPIDS ran none of its operators: " + names);
    }
  }
}
