// A product of 64-bit integers. The first parameter says whether it is checked for overflow.
#pragma once

#include "ops/monoid.cuh"

namespace gpuscan::ops {

struct IntegerProduct : Monoid {
  static constexpr uint64_t kHasZero = 4, kEndsNegative = 8;
  static constexpr uint64_t kPeaksPositive = 16, kPeaksNegative = 32;
  static constexpr uint64_t kPeakSigns = kPeaksPositive | kPeaksNegative;
  struct State {
    uint64_t flags, product, peak;
  };

  template <typename Row>
  __device__ State lift(const Row& row) const {
    const int64_t x = row.integer(0).first;
    const uint64_t bits = x;
    if (x == 0) return {kPresent | kHasZero, 0, 1};
    if (x > 0) return {kPresent | kPeaksPositive, bits, bits};
    return {kPresent | kPeaksNegative | kEndsNegative, bits, 0 - bits};
  }

  __device__ State merge(const State& l, const State& r) const {
    if (l.flags & kHasZero) return l;
    uint64_t signs = r.flags & kPeakSigns;
    if (l.flags & kEndsNegative) signs = (signs << 1 | signs >> 1) & kPeakSigns;
    if (r.peak == 1) signs |= l.flags & kPeakSigns;
    return {kPresent | (r.flags & kHasZero) | ((l.flags ^ r.flags) & kEndsNegative) | signs,
            l.product * r.product,
            __umul64hi(l.peak, r.peak) == 0 ? l.peak * r.peak : ~uint64_t(0)};
  }

  __device__ Outcome value(const State& s, Result& out) const {
    constexpr uint64_t kLimit = uint64_t(1) << 63;
    const bool fits = s.peak < kLimit || (s.peak == kLimit && !(s.flags & kPeaksPositive));
    integer_result(int64_t(s.product), out);
    return parameters[0] && !fits ? kOverflow : kValue;
  }
};

}  // namespace gpuscan::ops
