// The twin of PortableMath.java, step for step.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

namespace gpuscan::ops {

struct PortableMath {
  static constexpr double kLog2E = 0x1.71547652b82fep0, kLn2 = 0x1.62e42fefa39efp-1;
  static constexpr double kLn2High = 0x1.62e42feep-1, kLn2Low = 0x1.a39ef35793c76p-33;

  __device__ static double exp(double x) {
    if (!(x >= -746)) return x < 0 ? 0 : nan("");
    const double twos = rint(x * kLog2E);
    return scaled(1 + series(x - twos * kLn2High - twos * kLn2Low), int(twos));
  }

  __device__ static double exp2(double x) {
    if (!(x >= -1022)) return 0;
    const double twos = rint(x);
    return (1 + series((x - twos) * kLn2)) * power(int(twos));
  }

  __device__ static double one_less_exp2(double x) {
    return x >= -0.5 ? fabs(series(x * kLn2)) : 1 - exp2(x);
  }

  __device__ static double log1p(double x) {
    const double sum = 1 + x;
    if (!(sum > 1)) return x;
    const int twos = int(__double_as_longlong(sum * 0x1.6a09e667f3bcdp0) >> 52) - 1023;
    const double mantissa = sum * power(-twos);
    const double s = (mantissa - 1) / (mantissa + 1);
    const double square = s * s;
    double tail = 1.0 / 21;
#pragma unroll
    for (int odd = 19; odd >= 3; odd -= 2) tail = tail * square + 1.0 / odd;
    const double lost = (x - (sum - 1)) / sum;
    return twos * kLn2High + (2 * s + (2 * s * square * tail + (twos * kLn2Low + lost)));
  }

  __device__ static double flushed(double x) { return fabs(x) < DBL_MIN ? 0 : x; }

  __device__ static double series(double r) {
    int64_t factorial = 6227020800;
    double tail = 1.0 / factorial;
#pragma unroll
    for (int n = 13; n > 2; --n) {
      factorial /= n;
      tail = tail * r + 1.0 / factorial;
    }
    return r + r * r * tail;
  }

  __device__ static double scaled(double x, int twos) {
    return x * power(twos / 2) * power(twos - twos / 2);
  }

  __device__ static double power(int twos) {
    return __longlong_as_double(int64_t(twos + 1023) << 52);
  }
};

}  // namespace gpuscan::ops
