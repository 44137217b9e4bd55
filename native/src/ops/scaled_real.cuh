// The twin of ScaledReal.java, step for step: the number mantissa * 2^(512 * scale).
#pragma once

#include <cmath>
#include <cstdint>

#include "ops/portable_math.cuh"

namespace gpuscan::ops {

struct ScaledReal {
  static constexpr int kStepBits = 512;
  static constexpr double kUp = 0x1p512, kDown = 0x1p-512, kLarge = 0x1p256, kSmall = 0x1p-256;

  double mantissa;
  int scale;

  __device__ static ScaledReal zero() { return {0, 0}; }
  __device__ static ScaledReal one() { return {1, 0}; }
  __device__ static ScaledReal of(double value) { return normalized(value, 0); }

  __device__ static ScaledReal exp2(double x) {
    const double scale = rint(x / kStepBits);
    return normalized(PortableMath::exp2(x - scale * kStepBits), int(scale));
  }

  __device__ static ScaledReal difference(double a, double b) {
    const double plain = a - b;
    const bool fits = isfinite(plain);
    return normalized(fits ? plain : a * kDown - b * kDown, fits ? 0 : 1);
  }

  __device__ bool is_zero() const { return mantissa == 0; }

  __device__ ScaledReal operator+(ScaledReal other) const {
    const int larger = is_zero() ? other.scale : other.is_zero() ? scale : max(scale, other.scale);
    return normalized(
        shifted(mantissa, scale - larger) + shifted(other.mantissa, other.scale - larger), larger);
  }
  __device__ ScaledReal operator*(ScaledReal other) const {
    return normalized(mantissa * other.mantissa, scale + other.scale);
  }
  __device__ ScaledReal operator/(ScaledReal divisor) const {
    return normalized(mantissa / divisor.mantissa, scale - divisor.scale);
  }

  __device__ ScaledReal sqrt() const {
    return normalized(::sqrt((scale & 1) == 0 ? mantissa : mantissa * kUp), scale >> 1);
  }

  __device__ ScaledReal pow(int64_t n) const {
    ScaledReal product = n & 1 ? *this : one();
    ScaledReal square = *this;
    for (n >>= 1; n > 0; n >>= 1) {
      square = square * square;
      if (n & 1) product = product * square;
    }
    return product;
  }

  __device__ double to_double() const { return shifted(mantissa, scale); }

  __device__ static ScaledReal normalized(double value, int scale) {
    if (value == 0) return zero();
    const double size = fabs(value);
    int steps = 0;
    if (size >= kLarge) steps = size >= kLarge * kUp ? 2 : 1;
    if (size < kSmall) steps = size < kSmall * kDown ? -2 : -1;
    return scale + steps < INT16_MIN ? zero() : ScaledReal{shifted(value, -steps), scale + steps};
  }

  __device__ static double shifted(double value, int steps) {
    if (steps == 0) return value;
    if (steps <= -3) return 0;
    const double factor = steps > 0 ? kUp : kDown;
    const double moved = abs(steps) == 1 ? value * factor : value * factor * factor;
    return PortableMath::flushed(steps >= 3 ? moved * factor : moved);
  }
};

}  // namespace gpuscan::ops
