// Places a row of one table among the sorted rows of another.
#pragma once

#include "window/column.cuh"

namespace gpuscan::window {

// Orders two values that are not NULL, of two columns of one type.
__device__ inline int compare_across(const gs_column& a, int64_t a_row, const gs_column& b,
                                     int64_t b_row) {
  if (a.type != GS_BYTES) {
    const ops::int128 x = ordered_value(a, a_row), y = ordered_value(b, b_row);
    return (x > y) - (x < y);
  }
  const uint8_t* a_bytes = &at<uint8_t>(a, a.offsets[a_row]);
  const uint8_t* b_bytes = &at<uint8_t>(b, b.offsets[b_row]);
  const int64_t a_length = length_of(a, a_row), b_length = length_of(b, b_row);
  for (int64_t i = 0; i < a_length && i < b_length; ++i) {
    if (a_bytes[i] != b_bytes[i]) return a_bytes[i] - b_bytes[i];
  }
  return (a_length > b_length) - (a_length < b_length);
}

// The first position below `end` that passes a test which all later ones pass too, or else `end`.
template <typename Test>
__device__ int64_t first_passing(int64_t end, Test passes) {
  int64_t low = 0;
  while (low < end) {
    const int64_t middle = (low + end) / 2;
    if (passes(middle)) {
      end = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace gpuscan::window
