package io.gpuscan.benchmarks;

import io.gpuscan.shell.EmbeddedSpark;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.SparkSession;

/**
 * The program of an {@link OtherJvm}. It answers each line of its input with one of its output:
 * first a {@link Start}, and then each {@link Run}. It ends with its input.
 */
public final class Worker {
  /** Starts each message, since libraries print to the same output. */
  static final String MARK = "gpuscan-message:";

  record Start(Map<String, String> settings, double limitSeconds) implements Serializable {}

  /** Text, since the benchmark's JVM may lack the classes of an exception. */
  record Failure(String message, String trace) implements Serializable {}

  private Worker() {}

  public static void main(String[] arguments) throws IOException {
    // When RAPIDS cannot start, it logs the reason and ends the JVM.
    Configurator.setLevel("com.nvidia", Level.ERROR);
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Start start = (Start) decode(input.readLine());
    SparkSession spark = EmbeddedSpark.start("worker", start.settings());
    try {
      Runner runner = new SparkRunner(spark, start.limitSeconds());
      System.out.println(encode(start));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(encode(answer(runner, (Run) decode(line))));
      }
    } finally {
      spark.stop();
    }
    System.exit(0);
  }

  private static Serializable answer(Runner runner, Run run) {
    try {
      return runner.time(run);
    } catch (Exception failure) {
      return new Failure(failure.getMessage(), ExceptionUtils.getStackTrace(failure));
    }
  }

  static String encode(Serializable message) {
    return MARK + Base64.getEncoder().encodeToString(SerializationUtils.serialize(message));
  }

  static Object decode(String line) {
    String message = line.substring(line.indexOf(MARK) + MARK.length());
    return SerializationUtils.deserialize(Base64.getDecoder().decode(message));
  }
}
