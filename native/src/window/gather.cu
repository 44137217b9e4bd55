// Puts a column in sorted order.
#include "window/chained_scan.cuh"

namespace gpuscan::window {
namespace {

__global__ void gather_rows(gs_column from, gs_column to, const int32_t* order, int64_t rows) {
  const int64_t row = thread_row();
  const int64_t source = row < rows ? order[row] : 0;
  if (row < rows && from.type != GS_BYTES) store_bits(to, row, load_bits(from, source));
  if (from.validity != nullptr) store_validity(to.validity, row, rows, is_valid(from, source));
}

struct GatheredOffsets : IntegerTotals {
  const int64_t* from;
  int64_t* to;
  const int32_t* order;

  __device__ Item load(int64_t i) const { return from[order[i] + int64_t(1)] - from[order[i]]; }
  __device__ void store(int64_t i, Item, Item end) const {
    if (i == 0) to[0] = 0;
    to[i + 1] = end;
  }
};

__global__ void gather_bytes(gs_column from, gs_column to, const int32_t* order, int64_t rows) {
  const int64_t row = thread_row() / kThreadsPerString;
  if (row < rows) copy_string(from, order[row], to, row);
}

}  // namespace
}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

gs_status gs_gather_column(gs_stream* stream, const gs_column* from, const gs_column* to,
                           const int32_t* order, int64_t rows, void* workspace) {
  return on_stream(stream, [&] {
    launch_rows(stream, rows, gather_rows, *from, *to, order, rows);
    if (from->type == GS_BYTES) {
      chained_scan(stream, GatheredOffsets{{}, from->offsets, to->offsets, order}, rows, workspace);
      launch_rows(stream, rows * kThreadsPerString, gather_bytes, *from, *to, order, rows);
    }
  });
}
