package io.gpuscan.spark.internal.config;

import java.util.Optional;

/** Every key that the extension reads. */
public enum Setting {
  ENABLED(
      "enabled",
      "true",
      Scope.SESSION,
      "With false, Spark's own operators evaluate the functions row by row, with the same results."),
  ENGINE(
      "engine",
      "auto",
      Scope.SESSION,
      "`gpu` fails without a usable device. `cpu` never touches one. `auto` takes the GPU where it is faster, and warns once when there is none."),
  REWRITE_BUILTINS(
      "rewriteBuiltins", "false", Scope.SESSION, "Also accelerates Spark's own window functions."),
  GPU_READER(
      "parquet.enabled",
      "true",
      Scope.SESSION,
      "Decodes the Parquet files that feed a window on the GPU. With false, Spark's reader takes them all."),
  TASK_BYTES(
      "memory.taskBytes",
      null,
      Scope.SESSION,
      "The working memory of one task, at least 64k; beyond it the task spills. The default is half of a task's share of Spark's execution memory, at most 1g. All of this project's operators in a task share it, and it is never over three quarters of what cached data leaves of that share."),
  DEVICE_BYTES(
      "memory.deviceBytes",
      null,
      Scope.APPLICATION,
      "The most device memory that one executor uses. The default is half of what is free when it opens the device, at most 16g."),
  PINNED_BYTES(
      "memory.pinnedBytes",
      "2g",
      Scope.APPLICATION,
      "The most pinned host memory that one executor holds. Past it, copies use pageable memory."),
  GPU_TASKS(
      "concurrentGpuTasks",
      "4",
      Scope.APPLICATION,
      "How many tasks of one executor use its GPU at once. They share equally the device memory that is not kept for reading files."),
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
