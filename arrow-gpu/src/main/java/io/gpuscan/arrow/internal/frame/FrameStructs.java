package io.gpuscan.arrow.internal.frame;

import static io.gpuscan.arrow.internal.column.WindowLibrary.pointer;

import io.gpuscan.arrow.internal.runtime.Struct;

/** The structs by which kernels read frames and report errors. Any use loads the CUDA library. */
public final class FrameStructs {
  public static final Struct<Watch> WATCH =
      Struct.<Watch>named("gs_watch")
          .word("from", Watch::from)
          .word("to", Watch::to)
          .word("slot", Watch::slot)
          .checked();

  private static final Struct<Bounds.Side> SIDE =
      Struct.<Bounds.Side>named("gs_side")
          .word("positions", side -> pointer(side.positions()))
          .word("offset", Bounds.Side::offset)
          .checked();

  public static final Struct<Bounds> BOUNDS =
      Struct.<Bounds>named("gs_bounds")
          .word("key_starts", bounds -> bounds.keys().starts().data())
          .word("key_ends", bounds -> bounds.keys().ends().data())
          .struct("lower", SIDE, Bounds::lower)
          .struct("upper", SIDE, Bounds::upper)
          .word("rows", Bounds::rows)
          .checked();

  private FrameStructs() {}
}
