// The clamped sums. ClampSpec.java lays out their parameters.
#pragma once

#include <cmath>

#include "ops/monoid.cuh"

namespace gpuscan::ops {

struct Clamping : Monoid {
  enum Field { kLow, kHigh, kInitial, kBits, kDigits, kNullOnOverflow };
  static constexpr int kAbsent = 0, kConstant = 4;
  static constexpr uint64_t kCrossed = 4;

  __device__ int field(Field index) const { return int(parameters[0] >> 8 * index & 0xff); }

  template <typename Row>
  __device__ bool skips(const Row& row) const {
    return row.is_null(0);
  }
  template <typename Row>
  __device__ bool has(Field operand, const Row& row) const {
    const int source = field(operand);
    return source == kConstant || (source != kAbsent && !row.is_null(source));
  }
  template <typename Row>
  __device__ double real_or(double absent, Field operand, const Row& row) const {
    if (!has(operand, row)) return absent;
    return field(operand) == kConstant ? real_parameter(1 + operand) : row.real(field(operand));
  }
  template <typename Row>
  __device__ int128 integer_or(int128 absent, Field operand, const Row& row) const {
    if (!has(operand, row)) return absent;
    return field(operand) == kConstant ? int128(parameters[1 + operand])
                                       : row.integer(field(operand)).integer();
  }

  __device__ static Outcome failure(uint64_t cause, Result& out) {
    integer_result(cause, out);
    return kOverflow;
  }
};

struct RealClampedSum : Clamping {
  static constexpr double kSafeTerm = 0x1p900;
  struct State {
    uint64_t flags;
    double total, sum, floor, ceiling;
  };

  __device__ static bool less(double a, double b) { return a < b || (isnan(b) && !isnan(a)); }
  __device__ static double apply(const State& s, double y) {
    const double moved = __dadd_rn(y, s.sum);
    const double raised = less(moved, s.floor) ? s.floor : moved;
    return less(s.ceiling, raised) ? s.ceiling : raised;
  }

  template <typename Row>
  __device__ State lift(const Row& row) const {
    const double x = row.real(0);
    const double low = real_or(-INFINITY, kLow, row);
    const double high = real_or(nan(""), kHigh, row);
    State out = {
        kPresent | (fabs(x) < kSafeTerm ? 0 : kDoubtful) | (less(high, low) ? kCrossed : 0), 0, x,
        low, high};
    out.total = apply(out, real_or(0, kInitial, row));
    return out;
  }
  __device__ State merge(const State& l, const State& r) const {
    return {l.flags | r.flags, apply(r, l.total), l.sum + r.sum, apply(r, l.floor),
            apply(r, l.ceiling)};
  }
  __device__ Outcome value(const State& s, Result& out) const {
    return s.flags & kCrossed ? failure(kCrossed, out) : real_result(s.total, out);
  }
};

struct ExactClampedSum : Clamping {
  static constexpr uint64_t kOverflows = 8;
  struct State {
    uint64_t flags;
    Words foot, top, shift, safe_from, safe_to, start;
  };

  // Unsigned arithmetic, because these must wrap, and signed overflow is undefined.
  __device__ static int128 plus(int128 a, int128 b) {
    return int128(static_cast<unsigned __int128>(a) + static_cast<unsigned __int128>(b));
  }
  __device__ static int128 minus(int128 a, int128 b) {
    return int128(static_cast<unsigned __int128>(a) - static_cast<unsigned __int128>(b));
  }
  __device__ static int128 least(int128 a, int128 b) { return b < a ? b : a; }
  __device__ static int128 greatest(int128 a, int128 b) { return a < b ? b : a; }
  __device__ static int128 clamp(int128 y, int128 low, int128 high) {
    return least(greatest(y, low), high);
  }

  __device__ int128 largest_result() const {
    if (field(kBits) > 0) return (int128(1) << (field(kBits) - 1)) - 1;
    int128 limit = 1;
#pragma unroll 1
    for (int digit = 0; digit < field(kDigits); ++digit) limit *= 10;
    return limit - 1;
  }

  __device__ static void compose(int128 lowest, int128 highest, int128 shift, int128 next_foot,
                                 int128 next_top, int128 next_shift, State& out) {
    const int128 foot = minus(clamp(next_foot, lowest, highest), shift);
    out.foot = Words::of(foot);
    out.top = Words::of(minus(clamp(next_top, lowest, highest), shift));
    out.shift = Words::of(minus(plus(clamp(lowest, next_foot, next_top), next_shift), foot));
  }

  template <typename Row>
  __device__ State lift(const Row& row) const {
    const int128 largest = largest_result();
    const int128 smallest = field(kBits) > 0 ? -largest - 1 : -largest;
    const int128 x = row.integer(0).integer();
    const int128 low = integer_or(smallest, kLow, row);
    const int128 high = integer_or(largest, kHigh, row);
    const int128 foot = minus(smallest, least(x, 0));
    const int128 top = minus(largest, greatest(x, 0));
    State out;
    out.flags = high < low ? kPresent | kCrossed : kPresent;
    out.safe_from = Words::of(has(kLow, row) ? smallest : foot);
    out.safe_to = Words::of(has(kHigh, row) ? largest : top);
    out.start = Words::of(integer_or(0, kInitial, row));
    compose(plus(foot, x), plus(top, x), x, low, high, 0, out);
    return out;
  }

  __device__ State merge(const State& l, const State& r) const {
    const int128 shift = l.shift.integer();
    const int128 lowest = plus(l.foot.integer(), shift);
    const int128 highest = plus(l.top.integer(), shift);
    const int128 from = r.safe_from.integer();
    const int128 to = r.safe_to.integer();
    State out = l;
    out.flags = l.flags | r.flags | (highest < from || to < lowest ? kOverflows : 0);
    if (lowest < from)
      out.safe_from = Words::of(greatest(l.safe_from.integer(), minus(from, shift)));
    if (to < highest) out.safe_to = Words::of(least(l.safe_to.integer(), minus(to, shift)));
    compose(lowest, highest, shift, r.foot.integer(), r.top.integer(), r.shift.integer(), out);
    return out;
  }

  __device__ Outcome value(const State& s, Result& out) const {
    if (s.flags & kCrossed) return failure(kCrossed, out);
    const int128 start = s.start.integer();
    if ((s.flags & kOverflows) || start < s.safe_from.integer() || s.safe_to.integer() < start) {
      return field(kNullOnOverflow) ? kNull : failure(kOverflows, out);
    }
    return wide_result(
        Words::of(plus(clamp(start, s.foot.integer(), s.top.integer()), s.shift.integer())), out);
  }
};

}  // namespace gpuscan::ops
