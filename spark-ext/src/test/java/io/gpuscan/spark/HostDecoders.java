package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuscan.arrow.internal.parquet.PageKernels;
import io.gpuscan.arrow.internal.runtime.SharedLibrary;
import java.io.IOException;
import java.nio.file.Path;

/** The host build of the Parquet kernels, with which the CPU engine reads as a GPU would. */
final class HostDecoders {
  private static final Path NATIVE = Path.of("../native");
  private static final String LIBRARY = "target/host/libdecoders.so";
  private static PageKernels built;

  private HostDecoders() {}

  /** It skips the test on a machine that cannot compile them. */
  static synchronized PageKernels get() throws InterruptedException {
    if (built == null) {
      assumeTrue(exitStatus("g++", "--version") == 0, "The host decoders need g++.");
      assumeTrue(exitStatus("make", "--version") == 0, "The host decoders need make.");
      assertThat(exitStatus("make", "--silent", "-C", NATIVE.toString(), LIBRARY)).isZero();
      built = new PageKernels(SharedLibrary.at(NATIVE.resolve(LIBRARY)));
    }
    return built;
  }

  private static int exitStatus(String... command) throws InterruptedException {
    try {
      return new ProcessBuilder(command)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .redirectError(ProcessBuilder.Redirect.INHERIT)
          .start()
          .waitFor();
    } catch (IOException missing) {
      return -1;
    }
  }
}
