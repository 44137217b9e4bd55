package io.gpuscan.spark.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many tasks are taken to share an executor's memory. No master here is ever contacted. */
class TaskConfTest {
  private static final int DRIVER_CORES = 64;

  @ParameterizedTest
  @CsvSource({"yarn, 1", "k8s://https://127.0.0.1:6443, 1", "spark://127.0.0.1:7077, 64"})
  void anExecutorHasTheCoresThatItsClusterManagerGives(String master, int byDefault) {
    SparkConf conf = new SparkConf(false).setMaster(master);
    assertThat(TaskConf.executorCores(conf, DRIVER_CORES)).isEqualTo(byDefault);
    assertThat(TaskConf.executorCores(conf.set("spark.executor.cores", "5"), DRIVER_CORES))
        .isEqualTo(5);
  }
}
