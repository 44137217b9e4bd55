package io.gpuscan.arrow.internal.runtime;

import com.sun.jna.NativeLibrary;
import java.nio.file.Path;

/**
 * A library whose C functions are called by name, for code that has more than one build of them.
 */
public final class SharedLibrary {
  private final NativeLibrary library;

  SharedLibrary(NativeLibrary library) {
    this.library = library;
  }

  public static SharedLibrary at(Path file) {
    return new SharedLibrary(NativeLibrary.getInstance(file.toAbsolutePath().toString()));
  }

  /** Calls a function that returns a {@code gs_status}. */
  public void run(String function, Object... arguments) {
    CudaLibrary.check(library.getFunction(function).invokeInt(arguments));
  }

  public long number(String function, Object... arguments) {
    return library.getFunction(function).invokeLong(arguments);
  }

  /** What a struct's {@code GS_LAYOUT} says of it. See {@code native/src/runtime/layout.cuh}. */
  String layoutOf(String struct) {
    return library.getFunction(struct + "_layout").invokeString(new Object[0], false);
  }
}
