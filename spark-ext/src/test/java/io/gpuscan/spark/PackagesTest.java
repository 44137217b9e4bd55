package io.gpuscan.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packages depend on each other in one direction. */
class PackagesTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
          .importPackages("io.gpuscan");

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.gpuscan.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  /** Each list starts from the bottom. */
  @ParameterizedTest
  @CsvSource({
    "arrow, runtime column parquet sort frame function pack stitch",
    "spark, vectors parquet payload partition spill exchange exec mapper rapids rerun spread plan asof report"
  })
  void aStepKnowsOnlyOfThoseBelowIt(String module, String steps) {
    String[] packages =
        Stream.of(steps.split(" "))
            .map(step -> "io.gpuscan." + module + ".internal." + step)
            .toArray(String[]::new);
    for (int step = 0; step < packages.length - 1; step++) {
      noClasses()
          .that()
          .resideInAPackage(packages[step])
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(Arrays.copyOfRange(packages, step + 1, packages.length))
          .check(PRODUCT);
    }
  }
}
