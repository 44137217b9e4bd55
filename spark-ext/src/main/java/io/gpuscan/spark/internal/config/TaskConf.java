package io.gpuscan.spark.internal.config;

import java.io.Serializable;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.internal.SQLConf;

/** The settings that tasks work under, fixed on the driver when a query starts. */
public record TaskConf(
    EngineChoice engine,
    long taskBytes,
    long engineLimitBytes,
    int minGpuRows,
    long minGpuPackBytes,
    long minGpuReadBytes,
    int batchRows,
    Pool pool)
    implements Serializable {
  /**
   * An executor's memory for execution and storage.
   *
   * @param tasks how many share it when all cores are busy
   * @param storageFraction the part of it from which execution cannot evict cached data
   */
  public record Pool(double bytes, double tasks, double storageFraction) implements Serializable {
    long share(long storedBytes) {
      return (long) ((bytes - Math.min(storedBytes, bytes * storageFraction)) / tasks);
    }
  }

  private static final long MIN_TASK_BYTES = 64 << 10;
  private static final long MAX_DERIVED_TASK_BYTES = 1L << 30;
  private static final long SPARK_RESERVED_BYTES = 300L << 20;

  public static TaskConf of(SQLConf conf, SparkContext context) {
    Settings settings = Settings.of(conf);
    Pool pool = pool(context);
    long wanted =
        settings
            .bytes(Setting.TASK_BYTES, MIN_TASK_BYTES)
            .orElse(Math.min(MAX_DERIVED_TASK_BYTES, pool.share(0) / 2));
    return new TaskConf(
            settings.engine(),
            wanted,
            settings.bytes(Setting.ENGINE_LIMIT_BYTES, 0).orElse(Long.MAX_VALUE),
            settings.count(Setting.MIN_GPU_ROWS),
            settings.bytes(Setting.MIN_GPU_PACK_BYTES, 0).orElseThrow(),
            settings.bytes(Setting.MIN_GPU_READ_BYTES, 0).orElseThrow(),
            conf.columnBatchSize(),
            pool)
        .beside(0);
  }

  /**
   * With a budget that fits beside cached data, and leaves some of the share to other operators.
   */
  public TaskConf beside(long storedBytes) {
    long fitting = Math.max(MIN_TASK_BYTES, Math.min(taskBytes, pool.share(storedBytes) / 4 * 3));
    return new TaskConf(
        engine,
        fitting,
        engineLimitBytes,
        minGpuRows,
        minGpuPackBytes,
        minGpuReadBytes,
        batchRows,
        pool);
  }

  /**
   * Unless it is told otherwise, an executor has one core on YARN and Kubernetes. On a standalone
   * cluster it has all of its worker's, and the driver's own are the best guess at those.
   */
  static int executorCores(SparkConf conf, int driverCores) {
    String master = conf.get("spark.master");
    boolean oneByDefault = master.equals("yarn") || master.startsWith("k8s:");
    return conf.getInt("spark.executor.cores", oneByDefault ? 1 : driverCores);
  }

  private static Pool pool(SparkContext context) {
    SparkConf conf = context.conf();
    boolean local = context.isLocal();
    long heap =
        conf.getLong(
            "spark.testing.memory",
            local ? Runtime.getRuntime().maxMemory() : (long) context.executorMemory() << 20);
    double execution =
        conf.getBoolean("spark.memory.offHeap.enabled", false)
            ? conf.getSizeAsBytes("spark.memory.offHeap.size")
            : (heap - SPARK_RESERVED_BYTES) * conf.getDouble("spark.memory.fraction", 0.6);
    int cores =
        local
            ? SparkContext$.MODULE$.numDriverCores(context.master())
            : executorCores(conf, Runtime.getRuntime().availableProcessors());
    double tasks = Math.max(1, cores / conf.getDouble("spark.task.cpus", 1));
    return new Pool(execution, tasks, conf.getDouble("spark.memory.storageFraction", 0.5));
  }
}
