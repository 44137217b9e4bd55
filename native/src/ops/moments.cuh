// The monoids behind variances, skewness, kurtosis, covariances and correlation.
#pragma once

#include <cmath>

#include "ops/monoid.cuh"

namespace gpuscan::ops {

struct Moments : Monoid {
  static constexpr bool kEmptyIsZero = true;
  struct State {
    uint64_t flags;
    int64_t rows;
    double mean, squares;
  };
  template <typename Row>
  __device__ State lift(const Row& row) const {
    const double x = row.real(0);
    return {kPresent, 1, x, isfinite(x) ? 0 : nan("")};
  }
  __device__ State merge(const State& l, const State& r) const {
    const double earlier = l.rows, later = r.rows;
    const double delta = r.mean - l.mean;
    const double step = delta / (earlier + later);
    const double spread = later == 1 ? delta * (delta - step) : delta * step * (earlier * later);
    return {kPresent, l.rows + r.rows, l.mean + step * later, l.squares + r.squares + spread};
  }
  __device__ Outcome value(const State& s, Result& out) const {
    out.words[1] = real_bits(s.squares);
    return real_result(s.rows, out);
  }
};

struct HigherMoments : Monoid {
  static constexpr bool kEmptyIsZero = true;
  struct State {
    uint64_t flags;
    int64_t rows;
    double mean, squares, cubes, fourths;
  };

  template <typename Row>
  __device__ State lift(const Row& row) const {
    const double x = row.real(0);
    const double spread = isfinite(x) ? 0 : nan("");
    return {kPresent, 1, x, spread, spread, spread};
  }

  __device__ State merge(const State& l, const State& r) const {
    const double a = l.rows, b = r.rows;
    const double delta = r.mean - l.mean;
    const double step = delta / (a + b);
    const double delta2 = delta * delta, step2 = step * step;
    double squares = l.squares, cubes = l.cubes, fourths = l.fourths;
    if (b == 1) {
      squares += delta * (delta - step);
      cubes = cubes - 3 * step * squares + delta * (delta2 - step2);
      fourths = fourths - 4 * step * cubes - 6 * step2 * squares +
                delta * (delta * delta2 - step * step2);
    } else {
      const double spread = delta * step * (a * b);
      fourths += r.fourths + spread * step2 * (a * a - a * b + b * b) +
                 6 * step2 * (a * a * r.squares + b * b * squares) +
                 4 * step * (a * r.cubes - b * cubes);
      cubes += r.cubes + spread * step * (a - b) + 3 * step * (a * r.squares - b * squares);
      squares += r.squares + spread;
    }
    return {kPresent, l.rows + r.rows, l.mean + step * b, squares, cubes, fourths};
  }

  __device__ Outcome value(const State& s, Result& out) const {
    out.words[1] = real_bits(s.squares);
    out.words[2] = real_bits(s.cubes);
    out.words[3] = real_bits(s.fourths);
    return real_result(s.rows, out);
  }
};

struct CoMoments : Monoid {
  static constexpr bool kEmptyIsZero = true;
  static constexpr int kUnsettledRows = 2;
  struct State {
    uint64_t flags;
    int64_t rows;
    double x_mean, y_mean, products, x_squares, y_squares;
    int64_t tainted_rows;
  };
  template <typename Row>
  __device__ State lift(const Row& row) const {
    const double x = row.real(0), y = row.real(1);
    const double x_squares = isfinite(x) ? 0 : nan(""), y_squares = isfinite(y) ? 0 : nan("");
    return {kPresent, 1, x, y, x_squares + y_squares, x_squares, y_squares, !isfinite(x)};
  }
  __device__ State merge(const State& l, const State& r) const {
    const double earlier = l.rows, later = r.rows, rows = earlier + later;
    const double dx = r.x_mean - l.x_mean, dy = r.y_mean - l.y_mean;
    State out = l;
    out.rows += r.rows;
    out.x_mean += dx / rows * later;
    out.y_mean += dy / rows * later;
    if (later == 1) {
      out.products += dx * (r.y_mean - out.y_mean);
      out.x_squares += dx * (r.x_mean - out.x_mean);
      out.y_squares += dy * (r.y_mean - out.y_mean);
    } else {
      const double weight = earlier * later / rows;
      out.products += r.products + dx * dy * weight;
      out.x_squares += r.x_squares + dx * dx * weight;
      out.y_squares += r.y_squares + dy * dy * weight;
    }
    out.tainted_rows = l.tainted_rows > 0 ? l.tainted_rows + r.rows : r.tainted_rows;
    const bool unsettled = out.tainted_rows > 0 && out.tainted_rows <= kUnsettledRows;
    out.flags = unsettled && (later > 1 || l.flags & kDoubtful) ? kPresent | kDoubtful : kPresent;
    if (out.tainted_rows > kUnsettledRows) out.products = nan("");
    return out;
  }
  __device__ Outcome value(const State& s, Result& out) const {
    out.words[1] = real_bits(s.products);
    out.words[2] = real_bits(parameters[0] ? s.x_mean : s.x_squares);
    out.words[3] = real_bits(parameters[0] ? s.y_mean : s.y_squares);
    return real_result(s.rows, out);
  }
};

}  // namespace gpuscan::ops
