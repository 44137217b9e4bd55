// An aggregate is a monoid, with a twin of the same name in io.gpuscan.arrow.internal.monoid that
// explains it. A State is 64-bit words in the twin's order, flags first; zero flags mean identity.
// The window kernels are compiled without fused multiply-add, so the twins round alike.
//
//   State lift(const Row& row) const;                          // a Row is like Java's Terms
//   State merge(const State& left, const State& right) const;  // neither is the identity
//   Outcome value(const State& state, Result& result) const;   // not the identity
#pragma once

#include <cstdint>

#include "gpuscan/window.h"

namespace gpuscan::ops {

using int128 = __int128;

constexpr uint64_t kPresent = 1;
constexpr uint64_t kDoubtful = 2;

enum Outcome : uint8_t { kNull, kValue, kOverflow };

// A 128-bit integer with 8-byte alignment.
struct Words {
  int64_t first;
  int64_t second;

  __device__ static Words of(int128 value) { return {int64_t(value), int64_t(value >> 64)}; }
  __device__ int128 integer() const {
    return int128(static_cast<unsigned __int128>(second) << 64 | uint64_t(first));
  }
};

// A 128-bit integer, low word first, or the bits of a double for each result.
struct Result {
  int64_t words[GS_RESULTS];
};

// Processors differ in the bits of NaN, so all NaNs get one pattern.
__device__ inline int64_t real_bits(double value) {
  return isnan(value) ? 0x7ff8000000000000 : __double_as_longlong(value);
}

__device__ inline Outcome real_result(double value, Result& result) {
  result.words[0] = real_bits(value);
  return kValue;
}

__device__ inline Outcome wide_result(Words value, Result& result) {
  result.words[0] = value.first;
  result.words[1] = value.second;
  return kValue;
}

__device__ inline Outcome integer_result(int64_t value, Result& result) {
  return wide_result({value, value >> 63}, result);
}

struct Monoid {
  static constexpr bool kEmptyIsZero = false;
  int64_t parameters[GS_PARAMETERS];

  __device__ double real_parameter(int index) const {
    return __longlong_as_double(parameters[index]);
  }
  template <typename Row>
  __device__ bool skips(const Row& row) const {
    return row.has_null();
  }
};

template <typename Op>
__device__ typename Op::State combine(const Op& op, const typename Op::State& left,
                                      const typename Op::State& right) {
  if (left.flags == 0) return right;
  if (right.flags == 0) return left;
  return op.merge(left, right);
}

template <typename Op>
__device__ Outcome finish(const Op& op, const typename Op::State& state, Result& result) {
  result = {};
  if (state.flags != 0) return op.value(state, result);
  return Op::kEmptyIsZero ? kValue : kNull;
}

}  // namespace gpuscan::ops
