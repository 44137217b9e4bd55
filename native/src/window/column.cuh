// Reads and writes Arrow arrays, and launches one thread for each row.
#pragma once

#include "gpuscan/window.h"
#include "ops/monoid.cuh"
#include "runtime/runtime.cuh"

namespace gpuscan::window {

using ops::Words;

constexpr unsigned kWholeWarp = 0xffffffff;

__device__ inline bool is_valid(const gs_column& column, int64_t row) {
  return column.validity == nullptr || (column.validity[row >> 3] >> (row & 7) & 1);
}

template <typename T>
__device__ T& at(const gs_column& column, int64_t row) {
  return static_cast<T*>(column.data)[row];
}

__device__ inline bool is_real(const gs_column& column) {
  return column.type == GS_FLOAT32 || column.type == GS_FLOAT64;
}

// The stored bits of a fixed-width value, sign-extended.
__device__ inline Words load_bits(const gs_column& column, int64_t row) {
  switch (column.type) {
    case GS_INT8:
      return Words::of(at<int8_t>(column, row));
    case GS_INT16:
      return Words::of(at<int16_t>(column, row));
    case GS_INT32:
    case GS_FLOAT32:
      return Words::of(at<int32_t>(column, row));
    case GS_INT128:
      return at<Words>(column, row);
    default:
      return Words::of(at<int64_t>(column, row));
  }
}

__device__ inline void store_bits(const gs_column& column, int64_t row, Words bits) {
  switch (column.type) {
    case GS_INT8:
      at<int8_t>(column, row) = bits.first;
      break;
    case GS_INT16:
      at<int16_t>(column, row) = bits.first;
      break;
    case GS_INT32:
    case GS_FLOAT32:
      at<int32_t>(column, row) = bits.first;
      break;
    case GS_INT128:
      at<Words>(column, row) = bits;
      break;
    default:
      at<int64_t>(column, row) = bits.first;
  }
}

__device__ inline double load_real(const gs_column& column, int64_t row) {
  if (column.type == GS_FLOAT64) return at<double>(column, row);
  if (column.type == GS_FLOAT32) return at<float>(column, row);
  return double(load_bits(column, row).first);
}

constexpr uint64_t kSign = uint64_t(1) << 63;

// A word whose unsigned order is Spark's: -0.0 ties with 0.0, and every NaN ties above infinity.
__device__ inline uint64_t ordered(double x) {
  const int64_t bits = x == 0 ? 0 : ops::real_bits(x);
  return bits ^ (bits >> 63 | kSign);
}

// A fixed-width value as an integer that sorts as it does.
__device__ inline ops::int128 ordered_value(const gs_column& column, int64_t row) {
  return is_real(column) ? ops::int128(ordered(load_real(column, row)))
                         : load_bits(column, row).integer();
}

__device__ inline int64_t length_of(const gs_column& strings, int64_t row) {
  return strings.offsets[row + 1] - strings.offsets[row];
}

constexpr int kThreadsPerString = 8;

// kThreadsPerString neighbouring threads call this together to copy one string. The target's
// offsets must be written already.
__device__ inline void copy_string(const gs_column& from, int64_t from_row, const gs_column& to,
                                   int64_t to_row) {
  const int64_t source = from.offsets[from_row];
  const int64_t target = to.offsets[to_row];
  const int64_t length = length_of(to, to_row);
  for (int64_t i = threadIdx.x % kThreadsPerString; i < length; i += kThreadsPerString) {
    at<uint8_t>(to, target + i) = at<uint8_t>(from, source + i);
  }
}

// How many leading bytes two strings share, given that they share at least `known`.
__device__ inline int64_t shared_bytes(const gs_column& strings, int64_t a, int64_t b,
                                       int64_t known) {
  const uint8_t* a_bytes = &at<uint8_t>(strings, strings.offsets[a]);
  const uint8_t* b_bytes = &at<uint8_t>(strings, strings.offsets[b]);
  const int64_t most = min(length_of(strings, a), length_of(strings, b));
  while (known < most && a_bytes[known] == b_bytes[known]) ++known;
  return known;
}

// Orders two values that are not NULL.
__device__ inline int compare_values(const gs_column& column, int64_t a, int64_t b) {
  if (column.type != GS_BYTES) {
    const ops::int128 x = ordered_value(column, a), y = ordered_value(column, b);
    return (x > y) - (x < y);
  }
  const int64_t shared = shared_bytes(column, a, b, 0);
  const auto next = [&](int64_t row) {
    return shared < length_of(column, row) ? int(at<uint8_t>(column, column.offsets[row] + shared))
                                           : -1;
  };
  return next(a) - next(b);
}

// Every lane of a warp calls this, with consecutive rows from a multiple of 32.
__device__ inline void store_validity(uint8_t* validity, int64_t row, int64_t rows, bool valid) {
  const unsigned bits = __ballot_sync(kWholeWarp, valid);
  if (row % 32 == 0 && row < rows) reinterpret_cast<unsigned*>(validity)[row / 32] = bits;
}

constexpr int kRowThreads = 256;

__device__ inline int64_t thread_row() { return int64_t(blockIdx.x) * blockDim.x + threadIdx.x; }

template <typename... Parameters, typename... Arguments>
void launch_rows(const gs_stream* stream, int64_t threads, void (*kernel)(Parameters...),
                 Arguments... arguments) {
  kernel<<<unsigned(ceil_div(threads, kRowThreads)), kRowThreads, 0, stream->cuda>>>(arguments...);
  check_launch();
}

// Takes the next `count` elements of a workspace.
template <typename T>
T* carve(void*& workspace, int64_t count) {
  T* taken = static_cast<T*>(workspace);
  workspace = static_cast<char*>(workspace) + ceil_div(count * sizeof(T), 256) * 256;
  return taken;
}

}  // namespace gpuscan::window
