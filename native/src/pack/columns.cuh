// Launches one kernel over several columns, since a table may have hundreds.
#pragma once

#include "gpuscan/pack.h"
#include "window/column.cuh"

namespace gpuscan::pack {

using namespace window;

// Launches `threads` threads for each column, rounded up to whole blocks. Neighbouring blocks take
// different columns, so that those which read the same part of the grouping run together.
template <typename Kernel, typename... Arguments>
void launch_columns(const gs_stream* stream, int columns, int64_t threads, Kernel kernel,
                    Arguments... arguments) {
  if (columns == 0) return;
  launch_rows(stream, ceil_div(threads, kRowThreads) * kRowThreads * columns, kernel, columns,
              arguments...);
}

__device__ inline int block_column(int columns) { return blockIdx.x % columns; }

// This thread's number among those of its column.
__device__ inline int64_t column_thread(int columns) {
  return int64_t(blockIdx.x / columns) * kRowThreads + threadIdx.x;
}

__device__ inline int64_t column_threads(int columns) {
  return int64_t(gridDim.x / columns) * kRowThreads;
}

// What is narrowed: a fixed-width value, or the length of a string.
__device__ inline Words numbers_of(const gs_column& column, int64_t row) {
  return column.type == GS_BYTES ? Words{length_of(column, row), 0} : load_bits(column, row);
}

__device__ inline const uint8_t* string_at(const gs_column& strings, int64_t row) {
  return static_cast<const uint8_t*>(strings.data) + strings.offsets[row];
}

// The two parts of a size of strings, as gs_measure_text defines it.
__device__ inline int64_t size_of_string(int64_t length) {
  return length + (int64_t(length > 0) << 32);
}
__device__ inline int64_t length_in(uint64_t size) { return uint32_t(size); }
__device__ inline int64_t strings_in(uint64_t size) { return size >> 32; }

__device__ inline void add_to(uint64_t* word, uint64_t value) {
  if (value != 0) atomicAdd(reinterpret_cast<unsigned long long*>(word), value);
}

__device__ inline void raise_to(uint64_t* word, uint64_t value) {
  if (value != 0) atomicMax(reinterpret_cast<unsigned long long*>(word), value);
}

}  // namespace gpuscan::pack
