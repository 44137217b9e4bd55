package io.gpuscan.spark;

import static io.gpuscan.sql.internal.interop.Scala.list;

import java.io.File;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.junit.jupiter.api.BeforeEach;

/** A suite that looks at the shuffle files of a running total. */
abstract class ShuffleFilesSuite extends EngineSuite {
  protected static final String TOTAL =
      "SELECT id, gpu_cumsum(x) OVER (PARTITION BY k ORDER BY id) FROM d";

  private List<File> earlierFiles = List.of();

  /** Mostly doubles that compress very well. */
  @BeforeEach
  void loadTable() {
    view("d", "SELECT id, id % 100 k, double(id % 2) x FROM range(0, 60000, 1, 2)");
    earlierFiles = shuffleFiles();
  }

  /** The data files that this test has written. */
  protected List<File> shuffleFiles() {
    return list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()).stream()
        .filter(file -> file.getName().matches("shuffle_.*\\.data") && !earlierFiles.contains(file))
        .toList();
  }
}
