package io.gpuscan.arrow.internal.runtime;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.gpuscan.arrow.EngineOutOfMemoryException;
import io.gpuscan.arrow.GpuScanException;
import io.gpuscan.arrow.GpuUnavailableException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Loads the CUDA library from the classpath, and turns its status codes into exceptions. */
public final class CudaLibrary {
  private static final int OUT_OF_MEMORY = 1;
  private static final int UNAVAILABLE = 2;
  private static final int CUDA_FAILURE = 4;
  private static final Pattern MISSING_GLIBC = Pattern.compile("version .GLIBC_([0-9.]+)");
  private static final AtomicReference<GpuScanException> FATAL = new AtomicReference<>();

  private static NativeLibrary library;

  private CudaLibrary() {}

  /** Binds the static native methods of a class to the C functions of the same names. */
  public static synchronized void bind(Class<?> functions) {
    try {
      Native.register(functions, library());
    } catch (IOException | LinkageError failure) {
      throw notLoaded(failure);
    }
  }

  public static synchronized SharedLibrary get() {
    try {
      return new SharedLibrary(library());
    } catch (IOException | LinkageError failure) {
      throw notLoaded(failure);
    }
  }

  public static void check(int status) {
    if (status == 0) {
      return;
    }
    String message = RuntimeFunctions.gs_last_error();
    throw switch (status) {
      case OUT_OF_MEMORY -> new EngineOutOfMemoryException("The GPU is out of memory: " + message);
      case UNAVAILABLE -> new GpuUnavailableException(message, null);
      default -> {
        GpuScanException failure = new GpuScanException("The GPU failed: " + message);
        if (status == CUDA_FAILURE) {
          FATAL.compareAndSet(null, failure);
        }
        yield failure;
      }
    };
  }

  /** The first fatal CUDA error, if there was one. After it, only a new process can use the GPU. */
  public static Optional<GpuScanException> fatalError() {
    return Optional.ofNullable(FATAL.get());
  }

  private static NativeLibrary library() throws IOException {
    if (library == null) {
      library = load();
    }
    return library;
  }

  private static GpuUnavailableException notLoaded(Throwable failure) {
    return new GpuUnavailableException("the CUDA library did not load: " + why(failure), failure);
  }

  private static String why(Throwable failure) {
    Matcher glibc = MISSING_GLIBC.matcher(failure.toString());
    if (!glibc.find()) {
      return failure.toString();
    }
    return "it needs glibc %s, and this system's is older; use the jar of bin/release, or a newer system"
        .formatted(glibc.group(1));
  }

  private static NativeLibrary load() throws IOException {
    ClassLoader loader = CudaLibrary.class.getClassLoader();
    String resource = Platform.RESOURCE_PREFIX + "/libgpuscan.so";
    if (loader.getResource(resource) == null) {
      throw new GpuUnavailableException(
          "this jar has no CUDA library for %s; on Linux x86-64, use the jar of bin/release, or build with nvcc on PATH"
              .formatted(Platform.RESOURCE_PREFIX),
          null);
    }
    return NativeLibrary.getInstance(
        Native.extractFromResourcePath("/" + resource, loader).getAbsolutePath());
  }
}
