// The running total that starts again at a threshold. ResettingSum.java lays out its parameters.
#pragma once

#include <cmath>

#include "ops/monoid.cuh"

namespace gpuscan::ops {

struct ResettingSum : Monoid {
  enum Option { kReal = 1, kBefore = 2, kNullOnOverflow = 4, kBinary = 8 };
  static constexpr uint64_t kSeveralRows = 4, kOverflowed = 8, kHasThreshold = 16;
  struct State {
    uint64_t flags;
    Words total, threshold;
  };

  __device__ bool has(Option option) const { return (parameters[0] & option) != 0; }

  __device__ static double real(Words words) { return __longlong_as_double(words.first); }

  template <typename Row>
  __device__ bool skips(const Row& row) const {
    return row.is_null(0);
  }

  template <typename Row>
  __device__ Words read(const Row& row, int argument) const {
    if (!has(kReal)) return row.integer(argument);
    return {__double_as_longlong(__dadd_rn(0.0, row.real(argument))), 0};
  }

  template <typename Row>
  __device__ State lift(const Row& row) const {
    if (row.is_null(1)) return {kPresent, read(row, 0), {0, 0}};
    return {kPresent | kHasThreshold, read(row, 0), read(row, 1)};
  }

  // Integers are added as unsigned, because they must wrap, and signed overflow is undefined.
  __device__ Words plus(Words a, Words b) const {
    if (has(kReal)) return {__double_as_longlong(real(a) + real(b)), 0};
    using Unsigned = unsigned __int128;
    return Words::of(int128(Unsigned(a.integer()) + Unsigned(b.integer())));
  }

  __device__ bool is_below(Words a, Words b) const {
    if (!has(kReal)) return a.integer() < b.integer();
    return real(a) < real(b) || (isnan(real(b)) && !isnan(real(a)));
  }

  __device__ State merge(const State& l, const State& r) const {
    const Words sum = plus(l.total, r.total);
    bool restarts;
    if (has(kBefore)) {
      const bool wrapped = ((l.total.second ^ sum.second) & (r.total.second ^ sum.second)) < 0;
      restarts =
          (r.flags & kHasThreshold) && (wrapped ? r.total.second >= 0 : is_below(r.threshold, sum));
    } else {
      restarts = (l.flags & kHasThreshold) && !is_below(l.total, l.threshold);
    }
    const int128 largest = Words{parameters[1], parameters[2]}.integer();
    const int128 smallest = (has(kBinary) ? -1 : 0) - largest;
    uint64_t flags = (l.flags & ~kHasThreshold) | kSeveralRows | (r.flags & kHasThreshold);
    if (r.flags & kSeveralRows) flags |= kDoubtful;
    if (!restarts && !has(kReal) && (sum.integer() < smallest || largest < sum.integer())) {
      flags |= kOverflowed;
    }
    return {flags, restarts ? r.total : sum, r.threshold};
  }

  __device__ Outcome value(const State& s, Result& out) const {
    if (has(kReal)) return real_result(real(s.total), out);
    if (s.flags & kOverflowed) return has(kNullOnOverflow) ? kNull : kOverflow;
    return wide_result(s.total, out);
  }
};

}  // namespace gpuscan::ops
