// The monoids by number, in the order of the Java enum MonoidType.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "ops/clamped.cuh"
#include "ops/decayed_moments.cuh"
#include "ops/exact.cuh"
#include "ops/integer_product.cuh"
#include "ops/moments.cuh"
#include "ops/resetting.cuh"
#include "ops/rounded.cuh"
#include "ops/selection.cuh"
#include "runtime/runtime.cuh"

namespace gpuscan::ops {

template <typename... Ops>
struct Catalogue {
  static std::vector<int64_t> state_words() { return {sizeof(typename Ops::State) / 8 ...}; }

  // Calls `use` with an instance of the aggregate's monoid.
  template <typename Use>
  static void with(const gs_aggregate& aggregate, Use&& use) {
    int64_t next = 0;
    if (!((aggregate.monoid == next++ && (use(make<Ops>(aggregate)), true)) || ...)) {
      throw Failure(GS_INVALID_ARGUMENT, "there is no monoid " + std::to_string(aggregate.monoid));
    }
  }

  template <typename Op>
  static Op make(const gs_aggregate& aggregate) {
    Op op{};
    std::copy_n(aggregate.parameters, GS_PARAMETERS, op.parameters);
    if constexpr (std::is_same_v<Op, Selection>) op.by = aggregate.arguments[0];
    return op;
  }
};

using Monoids = Catalogue<WrappingSum, CheckedSum, DecimalSum, DoubleSum, Product, IntegerExtreme,
                          RealExtreme, LogSumExp<PortableMath>, Recurrence, Ewma, Count, Bitwise,
                          Moments, CoMoments, Selection, DecayedMoments, RealClampedSum,
                          ExactClampedSum, HigherMoments, IntegerProduct, ResettingSum>;

}  // namespace gpuscan::ops
