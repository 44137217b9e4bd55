// Finds what the layout of the payloads depends on: ranges of numbers, and sizes of strings.
#include "pack/columns.cuh"
#include "window/chained_scan.cuh"

namespace gpuscan::pack {
namespace {

// A thread takes several rows, so that fewer atomic operations compete for a column's words.
constexpr int kRowsPerThread = 16;

__device__ uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

// Every lane of a warp calls this, with the same word.
__device__ void raise_by_warp(uint64_t* word, uint64_t value) {
  for (int step = 16; step > 0; step /= 2) {
    value = larger(value, __shfl_xor_sync(kWholeWarp, (unsigned long long)value, step));
  }
  if (threadIdx.x % 32 == 0) raise_to(word, value);
}

// The length of a NULL string counts, because the reader adds up all the lengths.
__global__ void find_ranges(int count, const gs_column* columns, int64_t rows, uint64_t* measures) {
  const gs_column column = columns[block_column(count)];
  const bool strings = column.type == GS_BYTES;
  uint64_t found[GS_PREFIX] = {};
  for (int64_t row = column_thread(count); row < rows; row += column_threads(count)) {
    if (!strings && !is_valid(column, row)) continue;
    const Words numbers = numbers_of(column, row);
    const uint64_t low = numbers.first ^ kSign, high = numbers.second ^ kSign;
    found[GS_LEAST] = larger(found[GS_LEAST], ~low);
    found[GS_GREATEST] = larger(found[GS_GREATEST], low);
    if (column.type == GS_INT128) {
      found[GS_LEAST_HIGH_WORD] = larger(found[GS_LEAST_HIGH_WORD], ~high);
      found[GS_GREATEST_HIGH_WORD] = larger(found[GS_GREATEST_HIGH_WORD], high);
    } else if (strings && numbers.first > 0) {
      found[GS_FIRST_STRING] = larger(found[GS_FIRST_STRING], ~uint64_t(row));
    }
  }
#pragma unroll
  for (int i = 0; i < GS_PREFIX; ++i) {
    raise_by_warp(measures + block_column(count) * GS_MEASURES + i, found[i]);
  }
}

__global__ void find_prefixes(int count, const gs_column* columns, int64_t rows,
                              uint64_t* measures) {
  const gs_column column = columns[block_column(count)];
  uint64_t* own = measures + block_column(count) * GS_MEASURES;
  // A column with no text has no prefix. The whole block returns, so no lane misses the shuffle.
  if (own[GS_FIRST_STRING] == 0) return;
  const int64_t first = ~own[GS_FIRST_STRING];
  const uint8_t* prefix = string_at(column, first);
  int64_t shared = length_of(column, first);
  for (int64_t row = column_thread(count); row < rows; row += column_threads(count)) {
    const int64_t length = length_of(column, row);
    if (length == 0 || row == first) continue;
    const uint8_t* bytes = string_at(column, row);
    int64_t same = 0;
    while (same < shared && same < length && bytes[same] == prefix[same]) ++same;
    shared = same;
  }
  raise_by_warp(own + GS_PREFIX, ~uint64_t(shared));
}

struct RunningSizes : IntegerTotals {
  const gs_column* strings;
  const int32_t* order;
  int64_t rows;
  uint64_t* sizes_before;

  __device__ Item load(int64_t i) const {
    return size_of_string(length_of(strings[i / rows], order[i % rows]));
  }
  __device__ void store(int64_t i, Item, Item total) const {
    if (i == 0) sizes_before[0] = 0;
    sizes_before[i + 1] = total;
  }
};

__global__ void find_sizes(int count, gs_grouping grouping, const uint64_t* sizes_before,
                           uint64_t* sizes) {
  const int64_t bucket = column_thread(count);
  if (bucket >= grouping.buckets) return;
  const uint64_t* before = sizes_before + block_column(count) * grouping.rows;
  sizes[block_column(count) * grouping.buckets + bucket] =
      before[grouping.starts[bucket + 1]] - before[grouping.starts[bucket]];
}

}  // namespace
}  // namespace gpuscan::pack

using namespace gpuscan;
using namespace gpuscan::pack;

gs_status gs_measure_columns(gs_stream* stream, const gs_column* columns, int32_t count,
                             int64_t rows, uint64_t* measures) {
  return on_stream(stream, [&] {
    const int64_t threads = ceil_div(rows, kRowsPerThread);
    launch_columns(stream, count, threads, find_ranges, columns, rows, measures);
    launch_columns(stream, count, threads, find_prefixes, columns, rows, measures);
  });
}

gs_status gs_measure_text(gs_stream* stream, const gs_grouping* grouping, const gs_column* strings,
                          int32_t count, uint64_t* sizes_before, uint64_t* sizes, void* workspace) {
  return on_stream(stream, [&] {
    if (count == 0) return;
    const RunningSizes job = {{}, strings, grouping->order, grouping->rows, sizes_before};
    chained_scan(stream, job, count * grouping->rows, workspace);
    launch_columns(stream, count, grouping->buckets, find_sizes, *grouping, sizes_before, sizes);
  });
}
