// The exponentially weighted statistics.
#pragma once

#include <cmath>

#include "ops/monoid.cuh"
#include "ops/portable_math.cuh"
#include "ops/scaled_real.cuh"

namespace gpuscan::ops {

// Parameters: the statistic, alpha or the half-life, the fewest observations, and the options.
struct DecayedMoments : Monoid {
  enum Statistic { kMean, kSum, kVariance, kDeviation, kCovariance, kCorrelation };
  enum Option { kAdjust, kIgnoreNulls, kBias, kTimed, kRealTime };
  static constexpr uint64_t kBackward = 4;
  static constexpr int kLongestGap = 8192;

  struct Group {
    double weight, x, y;
    ScaledReal decay, xy, divisor, yy;
  };
  // A Group as a state holds it, with 16 bits for each scale.
  struct StoredGroup {
    double weight, x, y, mantissas[4];
    uint64_t scales;

    __device__ static StoredGroup of(const Group& g) {
      return {
          g.weight,
          g.x,
          g.y,
          {g.decay.mantissa, g.xy.mantissa, g.divisor.mantissa, g.yy.mantissa},
          scale_at(g.decay, 0) | scale_at(g.xy, 1) | scale_at(g.divisor, 2) | scale_at(g.yy, 3)};
    }
    __device__ Group group() const { return {weight, x, y, load(0), load(1), load(2), load(3)}; }

    __device__ static uint64_t scale_at(ScaledReal value, int index) {
      return uint64_t(uint16_t(value.scale)) << 16 * index;
    }
    __device__ ScaledReal load(int index) const {
      return {mantissas[index], int16_t(scales >> 16 * index)};
    }
  };
  struct State {
    uint64_t flags;
    int64_t count, start, end, first_seen, last_seen;
    double first_x, first_y;
    StoredGroup rest;
  };

  __device__ bool is(Statistic statistic) const { return parameters[0] == statistic; }
  __device__ double rate() const { return real_parameter(1); }
  __device__ bool has(Option option) const { return parameters[3] >> option & 1; }
  __device__ int y_argument() const { return is(kCovariance) || is(kCorrelation) ? 1 : 0; }

  template <typename Row>
  __device__ static bool is_finite(const Row& row, int argument) {
    return !row.is_null(argument) && isfinite(row.real(argument));
  }
  template <typename Row>
  __device__ bool is_observation(const Row& row) const {
    return is_finite(row, 0) && is_finite(row, y_argument());
  }
  template <typename Row>
  __device__ bool skips(const Row& row) const {
    const int time = y_argument() + 1;
    if (has(kTimed)) return has(kRealTime) ? !is_finite(row, time) : row.is_null(time);
    return has(kIgnoreNulls) && !is_observation(row);
  }

  template <typename Row>
  __device__ State lift(const Row& row) const {
    const int time = y_argument() + 1;
    int64_t clock = 0;
    if (has(kTimed))
      clock =
          has(kRealTime) ? int64_t(__double_as_longlong(row.real(time))) : row.integer(time).first;
    const bool seen = is_observation(row);
    return {kPresent,
            seen ? 1 : 0,
            clock,
            clock,
            clock,
            clock,
            seen ? row.real(0) : 0,
            seen ? row.real(y_argument()) : 0,
            StoredGroup::of(with_no_moments(0, 0, 0, ScaledReal::one()))};
  }

  __device__ State merge(const State& l, const State& r) const {
    State out = l.count > 0 ? l : r;
    out.flags = l.flags | r.flags;
    if (has(kTimed) && elapsed(l.end, r.start) < 0) out.flags |= kBackward;
    const int64_t shift = has(kTimed) ? 0 : l.end + 1;
    if (l.count > 0 && r.count > 0 && !(out.flags & kBackward)) {
      Group rest = join(l.rest.group(), first_after(l.last_seen, r.first_seen + shift, r));
      if (r.count > 1) rest = join(rest, r.rest.group());
      out.rest = StoredGroup::of(rest);
    }
    out.count = l.count + r.count;
    out.start = l.start;
    out.end = r.end + shift;
    out.first_seen = l.count > 0 ? l.first_seen : r.first_seen + shift;
    out.last_seen = r.count > 0 ? r.last_seen + shift : l.last_seen;
    return out;
  }

  __device__ double elapsed(int64_t from, int64_t to) const {
    if (has(kRealTime)) return __longlong_as_double(to) - __longlong_as_double(from);
    if (to < from) return -1;
    const int64_t wrapped = int64_t(uint64_t(to) - uint64_t(from));
    return wrapped >= 0 ? double(wrapped) : double(wrapped) + 0x1p64;
  }

  __device__ ScaledReal decay_over(int64_t from, int64_t to) const {
    if (has(kTimed)) {
      const double half_lives = elapsed(from, to) / rate();
      return ScaledReal::exp2(half_lives < kLongestGap ? -half_lives : -double(kLongestGap));
    }
    const ScaledReal least = {1, -kLongestGap / ScaledReal::kStepBits};
    const ScaledReal decay = ScaledReal::of(1 - rate()).pow(to - from);
    return rate() < 1 && (decay.is_zero() || decay.scale < least.scale) ? least : decay;
  }

  __device__ Group first_after(int64_t from, int64_t to, const State& s) const {
    const ScaledReal decay = decay_over(from, to);
    if (has(kAdjust)) return first(decay, 1, s);
    if (has(kTimed))
      return first(decay, PortableMath::one_less_exp2(-(elapsed(from, to) / rate())), s);
    const double total = decay.to_double() + rate();
    return first(decay / ScaledReal::of(total), rate() / total, s);
  }

  __device__ Group first(ScaledReal decay, double weight, const State& s) const {
    return with_no_moments(weight, is(kSum) ? weight * s.first_x : s.first_x, s.first_y, decay);
  }

  __device__ static Group with_no_moments(double weight, double x, double y, ScaledReal decay) {
    return {weight, x, y, decay, ScaledReal::zero(), ScaledReal::zero(), ScaledReal::zero()};
  }

  __device__ Group join(const Group& l, const Group& r) const {
    if (r.weight == 0) return l;
    if (l.weight == 0) return r;
    const ScaledReal decay = l.decay * r.decay;
    const double factor = r.decay.to_double();
    const double older_weight = PortableMath::flushed(l.weight * factor);
    const double weight = older_weight + r.weight;
    if (is(kSum)) {
      const double sum = older_weight == 0 ? r.x : PortableMath::flushed(l.x * factor + r.x);
      return with_no_moments(weight, sum, 0, decay);
    }
    const double older_share = older_weight / weight;
    const double newer_share = r.weight / weight;
    const double x = between(l.x, r.x, l.x * older_share + r.x * newer_share);
    const double y = between(l.y, r.y, l.y * older_share + r.y * newer_share);
    if (is(kMean)) return with_no_moments(weight, x, y, decay);
    const ScaledReal older = ScaledReal::of(l.weight) * r.decay;
    const ScaledReal cross = older * ScaledReal::of(newer_share);
    const ScaledReal dx = ScaledReal::difference(r.x, l.x);
    const ScaledReal dy = ScaledReal::difference(r.y, l.y);
    const ScaledReal xy = l.xy * r.decay + r.xy + dx * cross * dy;
    if (is(kCorrelation)) {
      const ScaledReal xx = l.divisor * r.decay + r.divisor + dx * cross * dx;
      const ScaledReal yy = l.yy * r.decay + r.yy + dy * cross * dy;
      return {weight, x, y, decay, xy, xx, yy};
    }
    const ScaledReal pairs =
        l.divisor * r.decay * r.decay + r.divisor + older * ScaledReal::of(2 * r.weight);
    return {weight, x, y, decay, xy, pairs, ScaledReal::zero()};
  }

  __device__ static double between(double a, double b, double value) {
    const double low = a < b ? a : b;
    const double high = a < b ? b : a;
    return value < low ? low : value > high ? high : value;
  }

  __device__ Outcome value(const State& s, Result& out) const {
    if (s.flags & kBackward) return kOverflow;
    if (s.count == 0 || s.count < parameters[2]) return kNull;
    const Group all = join(first(ScaledReal::one(), 1, s), s.rest.group());
    if (is(kMean)) return real_result(all.x, out);
    if (is(kSum))
      return real_result(
          has(kIgnoreNulls) ? all.x : all.x * decay_over(s.last_seen, s.end).to_double(), out);
    if (is(kCorrelation)) {
      const ScaledReal spread = all.divisor.sqrt() * all.yy.sqrt();
      return spread.is_zero() ? kNull
                              : real_result(between(-1, 1, (all.xy / spread).to_double()), out);
    }
    const ScaledReal weight = ScaledReal::of(all.weight);
    const ScaledReal divisor = has(kBias) ? weight : all.divisor / weight;
    if (divisor.is_zero()) return kNull;
    const ScaledReal moment = all.xy / divisor;
    return real_result((is(kDeviation) ? moment.sqrt() : moment).to_double(), out);
  }
};

}  // namespace gpuscan::ops
