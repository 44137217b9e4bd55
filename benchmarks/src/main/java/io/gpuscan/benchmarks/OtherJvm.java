package io.gpuscan.benchmarks;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * A Spark in a JVM of its own, for what cannot share ours: a plugin that changes the whole
 * application, or another build of the extension. It has the options of this JVM.
 */
final class OtherJvm implements Runner, AutoCloseable {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  /** For starting, for ending cancelled tasks, and for the parts of a run that are not timed. */
  private static final double GRACE_SECONDS = 120;

  private static final int EXIT_SECONDS = 20;

  private final Process process;
  private final PrintStream requests;
  private final BufferedReader output;
  private final double limitSeconds;
  private boolean started;

  private OtherJvm(String classPath, List<String> submitOptions, Worker.Start start)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", classPath, "org.apache.spark.deploy.SparkSubmit"));
    command.addAll(submitOptions);
    // The last word tells spark-submit that the program is on the class path already.
    command.addAll(List.of("--class", Worker.class.getName(), "spark-internal"));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    requests = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
    output = process.inputReader(StandardCharsets.UTF_8);
    limitSeconds = start.limitSeconds();
    requests.println(Worker.encode(start));
  }

  static OtherJvm withRapids(Rapids rapids, double limitSeconds) throws IOException {
    return new OtherJvm(
        CLASS_PATH, rapids.submitOptions(), new Worker.Start(rapids.settings(), limitSeconds));
  }

  /** The jar takes the place of this build's. */
  static OtherJvm withJar(Path jar, Worker.Start start) throws IOException {
    if (!Files.isRegularFile(jar)) {
      throw new IllegalArgumentException("There is no jar at " + jar + ".");
    }
    String others =
        Arrays.stream(CLASS_PATH.split(File.pathSeparator))
            .filter(entry -> !entry.endsWith("spark-gpu-scan.jar"))
            .collect(Collectors.joining(File.pathSeparator));
    return new OtherJvm(jar + File.pathSeparator + others, List.of(), start);
  }

  @Override
  public void awaitStart() {
    if (!started) {
      receive(GRACE_SECONDS);
      started = true;
    }
  }

  @Override
  public Timing time(Run run) {
    awaitStart();
    requests.println(Worker.encode(run));
    Object reply = receive(limitSeconds + GRACE_SECONDS);
    if (reply instanceof Worker.Failure failure) {
      throw new IllegalStateException(failure.message(), new Exception(failure.trace()));
    }
    return (Timing) reply;
  }

  private Object receive(double seconds) {
    Alarm alarm = new Alarm(seconds, process.toHandle()::destroyForcibly);
    try (alarm) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.contains(Worker.MARK)) {
          return Worker.decode(line);
        }
        System.err.println(line);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    throw new IllegalStateException(
        alarm.rang()
            ? "its JVM did not answer in %s s, and was ended".formatted(seconds)
            : "its JVM has ended");
  }

  @Override
  public void close() {
    requests.close();
    try {
      process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
    }
  }
}
