// Finds the closest row of a sorted table for each row of another, for an as-of join.
#include "window/search.cuh"

namespace gpuscan::window {
namespace {

// Orders a left and a right row by their first columns. NULL is the least value.
__device__ int compare_rows(const gs_closest& search, int64_t row, int64_t other, int64_t columns) {
  for (int64_t k = 0; k < columns; ++k) {
    const gs_column& left = search.left[k];
    const gs_column& right = search.right[k];
    const bool valid = is_valid(left, row);
    if (valid != is_valid(right, other)) return valid ? 1 : -1;
    const int order = valid ? compare_across(left, row, right, other) : 0;
    if (order != 0) return order;
  }
  return 0;
}

__global__ void find_closest(gs_closest search) {
  const int64_t row = thread_row();
  if (row >= search.left_rows) return;
  // The right rows from `split` on lie ahead. With a `stop` of 1 that includes equal times.
  const int stop = search.forward == search.exact ? 1 : 0;
  const int64_t split = first_passing(search.right_rows, [&](int64_t other) {
    return compare_rows(search, row, other, search.keys + 1) < stop;
  });
  const int64_t closest = search.forward ? split : split - 1;
  const bool found = closest >= 0 && closest < search.right_rows &&
                     is_valid(search.left[search.keys], row) &&
                     compare_rows(search, row, closest, search.keys) == 0;
  search.positions[row] = found ? closest : search.missing;
}

}  // namespace
}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

gs_status gs_find_closest(gs_stream* stream, const gs_closest* search) {
  return on_stream(stream, [&] { launch_rows(stream, search->left_rows, find_closest, *search); });
}
