package io.gpuscan.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Option;

/** The contenders that the command line asks for. It owns the other JVMs that they need. */
final class Lineup implements AutoCloseable {
  @Option(
      names = "--engines",
      split = ",",
      description = "Of cpu, gpu and auto (cpu, and gpu if there is one).")
  private List<String> engines;

  @Option(
      names = "--stock",
      split = ",",
      paramLabel = "QUERY",
      description = "The queries or groups that stock Spark runs too. It takes minutes on some.")
  private List<String> stock = List.of();

  @Option(
      names = "--comet",
      description = "Comet's native scan is the engines' source, and has a floor of its own.")
  boolean comet;

  @Option(
      names = "--both-readers",
      split = ",",
      paramLabel = "QUERY",
      description = "The queries or groups that the first engine runs on Spark's reader too.")
  private List<String> bothReaders = List.of();

  @Option(names = "--rapids", description = "RAPIDS runs the queries too, in another JVM.")
  private boolean rapidsAlone;

  @Option(
      names = "--rapids-skips",
      split = ",",
      paramLabel = "QUERY",
      description = "The queries or groups that --rapids leaves out. Some take a minute to cancel.")
  private List<String> rapidsSkips = List.of();

  @Option(names = "--pair", description = "So do RAPIDS and the first engine, in one session.")
  private boolean pair;

  @Option(
      names = "--pair-only",
      split = ",",
      paramLabel = "QUERY",
      description = "The queries or groups that --pair runs (all).")
  private List<String> pairOnly = List.of("all");

  @Option(
      names = "--other-jar",
      paramLabel = "FILE",
      description = "Another build of spark-gpu-scan.jar runs on the engines too, in another JVM.")
  private Optional<Path> otherJar = Optional.empty();

  private final List<OtherJvm> jvms = new ArrayList<>();

  boolean usesRapids() {
    return rapidsAlone || pair;
  }

  /** The contenders, in the order of their turns. Other JVMs go on starting in the background. */
  List<Contender> start(SparkSession spark, SharedOptions options) throws IOException {
    Runner here = new SparkRunner(spark, options.timeoutSeconds);
    List<String> chosen = engines != null ? engines : availableEngines(spark);
    List<Contender> all = new ArrayList<>(List.of(new Contender.Floor(here, false)));
    if (comet) {
      all.add(new Contender.Floor(here, true));
    }
    chosen.forEach(engine -> all.add(new Contender.Engine(engine, here, engine, comet)));
    if (!bothReaders.isEmpty()) {
      all.add(new Contender.OnSparksReader(here, chosen.get(0), queries(bothReaders)));
    }
    Set<String> onStock = queries(stock);
    if (!onStock.isEmpty()) {
      all.add(new Contender.Stock(here, onStock));
    }
    if (otherJar.isPresent()) {
      Worker.Start start =
          new Worker.Start(new HashMap<>(options.settings), options.timeoutSeconds);
      Runner other = own(OtherJvm.withJar(otherJar.get(), start));
      chosen.forEach(
          engine -> all.add(new Contender.Engine("other " + engine, other, engine, comet)));
    }
    if (usesRapids()) {
      Rapids rapids = Rapids.find(spark.version(), options.settings);
      if (rapids.onlyExplains()) {
        System.err.println("RAPIDS only inspects the plans, so the times are not its own.");
      }
      Runner other = own(OtherJvm.withRapids(rapids, options.timeoutSeconds));
      if (rapidsAlone) {
        all.add(new Contender.RapidsAlone(other, rapids, queries(rapidsSkips)));
      }
      if (pair) {
        all.add(new Contender.Pair(other, rapids, chosen.get(0), queries(pairOnly)));
      }
    }
    return all;
  }

  private static Set<String> queries(List<String> names) {
    return Catalogue.find(names.stream().filter(name -> !name.equals("none")).toList()).stream()
        .map(Query::name)
        .collect(Collectors.toSet());
  }

  private Runner own(OtherJvm jvm) {
    jvms.add(jvm);
    return jvm;
  }

  private static List<String> availableEngines(SparkSession spark) {
    boolean gpu = spark.sql("SELECT gpu_info().engine").first().getString(0).equals("gpu");
    return gpu ? List.of("gpu", "cpu") : List.of("cpu");
  }

  @Override
  public void close() {
    jvms.forEach(OtherJvm::close);
  }
}
