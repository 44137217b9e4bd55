package io.gpuscan.spark;

import io.gpuscan.sql.internal.interop.Scala;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.master.Master$;
import org.apache.spark.deploy.worker.Worker$;
import org.apache.spark.rpc.RpcEnv;
import scala.Option;

/**
 * A standalone cluster with executors in JVMs of their own. Their class path is Spark alone, so
 * they get the extension, JNA and the CUDA library from the built jar, as with {@code --jars}.
 */
final class LocalCluster implements AutoCloseable {
  /** Two names for the loopback address: Spark speculates a task only on another host. */
  private static final List<String> HOSTS = List.of("127.0.0.1", "localhost");

  private final List<RpcEnv> daemons = new ArrayList<>();
  private final String master;
  private final Path testJar;
  private final Path scramblerJar;

  /** Each worker offers one core and one GPU address. */
  LocalCluster(int workers, String gpuAddress) throws IOException {
    Path home = sparkHome();
    testJar = jarOf(home.resolve("faults.jar"), List.of(Faults.class, Leaks.class));
    scramblerJar = jarOf(home.resolve("scrambler.jar"), List.of(ScramblingShuffleManager.class));
    Path discovery = home.resolve("find-gpus.sh");
    Files.writeString(
        discovery,
        "#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [\"" + gpuAddress + "\"]}'\n");
    discovery.toFile().setExecutable(true);
    SparkConf conf =
        new SparkConf(false)
            .set("spark.master.rest.enabled", "false")
            .set("spark.worker.resource.gpu.amount", "1")
            .set("spark.worker.resource.gpu.discoveryScript", discovery.toString());
    daemons.add(Master$.MODULE$.startRpcEnvAndEndpoint(HOSTS.get(0), 0, 0, conf)._1());
    master = daemons.get(0).address().toSparkURL();
    for (int i = 0; i < workers; i++) {
      String work = home.resolve("work" + i).toString();
      daemons.add(
          Worker$.MODULE$.startRpcEnvAndEndpoint(
              HOSTS.get(i),
              0,
              0,
              1,
              1024,
              new String[] {master},
              work,
              Option.apply(i),
              conf,
              Scala.none()));
    }
  }

  SparkConf configure(SparkConf conf) {
    return conf.setMaster(master)
        .set("spark.jars", System.getProperty("gpuscan.jar") + "," + testJar)
        // Spark 3.5 needs its shuffle manager before it has fetched any jar.
        .set("spark.executor.extraClassPath", scramblerJar.toString())
        .set("spark.default.parallelism", "2")
        .set("spark.scheduler.minRegisteredResourcesRatio", "1")
        .set("spark.cores.max", String.valueOf(daemons.size() - 1))
        .set("spark.executor.cores", "1")
        .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .set("spark.executor.resource.gpu.amount", "1")
        .set("spark.task.resource.gpu.amount", "1");
  }

  @Override
  public void close() {
    Collections.reverse(daemons);
    daemons.forEach(RpcEnv::shutdown);
    daemons.forEach(RpcEnv::awaitTermination);
  }

  private static Path sparkHome() throws IOException {
    Path home = Path.of(System.getenv("SPARK_HOME"));
    Path jars = home.resolve("jars");
    FileUtils.deleteDirectory(jars.toFile());
    Files.createDirectories(jars);
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      Path jar = Path.of(entry).toAbsolutePath();
      String name = jar.getFileName().toString();
      if (name.endsWith(".jar") && !name.matches("(gpuscan|spark-gpu-scan|arrow-gpu|jna-).*")) {
        Files.createSymbolicLink(
            jars.resolve(Integer.toHexString(entry.hashCode()) + "-" + name), jar);
      }
    }
    return home;
  }

  private static Path jarOf(Path jar, List<Class<?>> types) throws IOException {
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : types) {
        String name = type.getName().replace('.', '/') + ".class";
        out.putNextEntry(new JarEntry(name));
        out.write(IOUtils.resourceToByteArray("/" + name));
      }
    }
    return jar;
  }
}
