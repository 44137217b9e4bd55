package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Platform;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A class binds its C functions and checks its structs as it loads. That needs the CUDA library,
 * but no GPU.
 */
class NativeBindingsTest {
  static Stream<String> callersOfTheLibrary() {
    return new ClassFileImporter()
            .withImportOption(
                location ->
                    !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("io.gpuscan")
            .stream()
            .filter(NativeBindingsTest::callsTheLibrary)
            .map(JavaClass::getName)
            .sorted();
  }

  @ParameterizedTest
  @MethodSource("callersOfTheLibrary")
  void agreesWithTheCompiledLibrary(String name) {
    assumeTrue(
        Struct.class.getResource("/" + Platform.RESOURCE_PREFIX + "/libgpuscan.so") != null,
        "This build has no CUDA library.");
    assertThatNoException().isThrownBy(() -> Class.forName(name));
  }

  private static boolean callsTheLibrary(JavaClass type) {
    return type.getFields().stream()
            .anyMatch(field -> field.getRawType().isEquivalentTo(Struct.class))
        || type.getMethods().stream()
            .anyMatch(method -> method.getModifiers().contains(JavaModifier.NATIVE));
  }
}
