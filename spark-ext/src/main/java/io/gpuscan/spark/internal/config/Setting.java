package io.gpuscan.spark.internal.config;

import java.util.Optional;

/** Every key that the extension reads. */
public enum Setting {
  ENABLED(
      "enabled",
      "true",
      Scope.SESSION,
      "If false, Spark's own operators evaluate every function, including the `gpu_` ones."),
  ENGINE(
      "engine",
      "auto",
      Scope.SESSION,
      "`auto` uses the GPU where it is faster, and warns once if there is none. `gpu` fails if there is none. `cpu` never uses one."),
  REWRITE_BUILTINS(
      "rewriteBuiltins",
      "false",
      Scope.SESSION,
      "If true, Spark's own window functions and as-of joins are accelerated too."),
  GPU_READER(
      "parquet.enabled",
      "true",
      Scope.SESSION,
      "If true, the GPU decodes the Parquet files that feed a window. If false, Spark reads them all."),
  TASK_BYTES(
      "memory.taskBytes",
      null,
      Scope.SESSION,
      "The working memory of one task, beyond which it spills to disk. The minimum is 64k. The default is half of the task's share of Spark's execution memory, and at most 1g. A task never takes more than three quarters of that share, after allowing for cached data."),
  DEVICE_BYTES(
      "memory.deviceBytes",
      null,
      Scope.APPLICATION,
      "The most GPU memory that one executor uses. The default is half of what is free when the executor first uses the GPU, and at most 16g."),
  PINNED_BYTES(
      "memory.pinnedBytes",
      "2g",
      Scope.APPLICATION,
      "The most pinned memory that one executor holds. That is host memory which the GPU can copy quickly. Beyond this limit, copies are slower."),
  GPU_TASKS(
      "concurrentGpuTasks",
      "4",
      Scope.APPLICATION,
      "How many tasks of one executor use its GPU at once. They get equal shares of the GPU memory that is not kept for reading files."),
  PIECE_BYTES(
      "internal.pieceBytes",
      null,
      Scope.TEST,
      "The working memory that tasks are sized to, and above which a bucket may be split."),
  ENGINE_LIMIT_BYTES(
      "internal.engineLimitBytes",
      null,
      Scope.TEST,
      "Fails allocations on the chosen engine past this total, unknown to the task's planning."),
  ALWAYS_BATCH("internal.alwaysBatch", "false", Scope.TEST, "Batches short arrays too."),
  MIN_GPU_ROWS(
      "internal.minGpuRows", "20000", Scope.TEST, "The fewest rows that `auto` sorts on the GPU."),
  MIN_GPU_READ_BYTES(
      "internal.minGpuReadBytes",
      "4m",
      Scope.TEST,
      "The smallest row groups, decompressed, that `auto` decodes on the GPU."),
  MIN_GPU_PACK_BYTES(
      "internal.minGpuPackBytes",
      "2m",
      Scope.TEST,
      "The smallest table that is packed on the GPU.");

  /** Where a setting can be changed. */
  public enum Scope {
    /** With SET. */
    SESSION,
    /** Only when the application starts. */
    APPLICATION,
    /** For this project's tests, and not part of the contract. */
    TEST
  }

  private final String key;
  private final String defaultValue;
  private final Scope scope;
  private final String description;

  Setting(String suffix, String defaultValue, Scope scope, String description) {
    this.key = "spark.gpuscan." + suffix;
    this.defaultValue = defaultValue;
    this.scope = scope;
    this.description = description;
  }

  public String key() {
    return key;
  }

  /** Empty where the default is derived. */
  public Optional<String> defaultValue() {
    return Optional.ofNullable(defaultValue);
  }

  public Scope scope() {
    return scope;
  }

  public String description() {
    return description;
  }
}
