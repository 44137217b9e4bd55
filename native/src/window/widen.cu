// Fills a column from runs of narrowed numbers. The grid's x counts the runs, and its y counts the
// slices of a run, so that a column of one or two long runs still keeps the whole GPU busy.
#include <algorithm>

#include "window/column.cuh"

namespace gpuscan::window {
namespace {

constexpr int64_t kEnoughBlocks = 4096;
// Each slice of strings first adds up the lengths before it, which limits the gain from more.
constexpr int64_t kMostSlices = 128;
constexpr int64_t kFewestSliceRows = 4096;

struct Slice {
  int64_t begin, end;
};

// This block's rows of the run. A short run leaves its last blocks with none.
__device__ Slice slice_of(const gs_run& run) {
  const int64_t rows = max(kFewestSliceRows, ceil_div(run.rows, gridDim.y));
  return {min(run.rows, rows * blockIdx.y), min(run.rows, rows * (blockIdx.y + 1))};
}

__device__ uint64_t number(const uint8_t* packed, const gs_run& run, int64_t i) {
  const uint8_t* bytes = packed + run.values + i * run.width;
  uint64_t excess = 0;
  for (int byte = 0; byte < run.width; ++byte) excess |= uint64_t(bytes[byte]) << 8 * byte;
  return run.base + excess;
}

// The update is atomic because neighbouring runs and slices may share a word of the bitmap.
__device__ void clear_if_null(const uint8_t* packed, const gs_run& run, int64_t i,
                              const gs_column& to) {
  const int64_t row = run.first_row + i;
  if (run.nulls >= 0 && (packed[run.nulls + i / 8] >> i % 8 & 1)) {
    atomicAnd(reinterpret_cast<unsigned*>(to.validity) + row / 32, ~(1u << row % 32));
  }
}

__global__ void widen_runs(const uint8_t* packed, const gs_run* runs, gs_column to) {
  const gs_run run = runs[blockIdx.x];
  const Slice slice = slice_of(run);
  for (int64_t i = slice.begin + threadIdx.x; i < slice.end; i += kRowThreads) {
    const int64_t row = run.first_row + i;
    if (to.type == GS_INT128) {
      at<uint64_t>(to, 2 * row + run.word) = number(packed, run, i);
    } else {
      store_bits(to, row, Words::of(int64_t(number(packed, run, i))));
    }
    clear_if_null(packed, run, i, to);
  }
}

// An inclusive scan over the block, so every thread must call it. Returns `total` plus the values
// up to this thread's, and then adds the whole block's values to `total`.
__device__ int64_t running_sum(int64_t value, int64_t& total) {
  constexpr int kWarps = kRowThreads / 32;
  __shared__ int64_t warp_sums[kWarps];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int step = 1; step < 32; step *= 2) {
    const int64_t earlier = __shfl_up_sync(kWholeWarp, value, step);
    if (lane >= step) value += earlier;
  }
  if (lane == 31) warp_sums[warp] = value;
  __syncthreads();
  for (int other = 0; other < kWarps; ++other) {
    if (other == warp) value += total;
    total += warp_sums[other];
  }
  __syncthreads();  // The next call overwrites the sums.
  return value;
}

// Which string holds a byte: the first of `count` ascending ends that lies beyond it.
__device__ int holder_of(const int64_t* ends, int count, int64_t byte) {
  int low = 0;
  for (int high = count - 1; low < high;) {
    const int middle = (low + high) / 2;
    if (ends[middle] > byte) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// How much of a string the run stores after the shared prefix. An empty string has no prefix.
__device__ int64_t tail_length(const gs_run& run, int64_t length) {
  return length == 0 ? 0 : length - run.prefix_bytes;
}

// Adds the lengths of the run's first `rows` strings to `bytes`, and those of their tails to
// `tail_bytes`. Every thread must call it.
__device__ void skip_strings(const uint8_t* packed, const gs_run& run, int64_t rows, int64_t& bytes,
                             int64_t& tail_bytes) {
  int64_t lengths = 0, tails = 0;
  for (int64_t i = threadIdx.x; i < rows; i += kRowThreads) {
    const int64_t length = int64_t(number(packed, run, i));
    lengths += length;
    tails += tail_length(run, length);
  }
  running_sum(lengths, bytes);
  running_sum(tails, tail_bytes);
}

// Each round first gives every thread a row, to find the offsets, and then deals out the bytes of
// those rows, so that all the threads share the copying of a long string.
__global__ void widen_strings(const uint8_t* packed, const gs_run* runs, gs_column to) {
  // For each row of the round: where its string starts and ends, and where its tail ends.
  __shared__ int64_t starts[kRowThreads], ends[kRowThreads], tail_ends[kRowThreads];
  const gs_run run = runs[blockIdx.x];
  const uint8_t* prefix = packed + run.text;
  if (blockIdx.x == 0 && blockIdx.y == 0 && threadIdx.x == 0) to.offsets[0] = 0;
  const Slice slice = slice_of(run);
  if (slice.begin == slice.end) return;
  int64_t bytes = 0, tail_bytes = 0;
  skip_strings(packed, run, slice.begin, bytes, tail_bytes);
  for (int64_t first = slice.begin; first < slice.end; first += kRowThreads) {
    const int64_t i = first + threadIdx.x, first_byte = bytes;
    const int64_t length = i < slice.end ? int64_t(number(packed, run, i)) : 0;
    // The barriers in this call also stop the writes below until the last round's reads are done.
    const int64_t end = running_sum(length, bytes);
    starts[threadIdx.x] = end - length;
    ends[threadIdx.x] = end;
    tail_ends[threadIdx.x] = running_sum(tail_length(run, length), tail_bytes);
    if (i < slice.end) {
      to.offsets[run.first_row + i + 1] = run.first_byte + end;
      clear_if_null(packed, run, i, to);
    }
    __syncthreads();
    for (int64_t byte = first_byte + threadIdx.x; byte < bytes; byte += kRowThreads) {
      const int row = holder_of(ends, kRowThreads, byte);
      const int64_t within = byte - starts[row];
      at<uint8_t>(to, run.first_byte + byte) =
          prefix[within < run.prefix_bytes
                     ? within
                     : run.prefix_bytes + tail_ends[row] - (ends[row] - byte)];
    }
  }
}

}  // namespace
}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

gs_status gs_widen_column(gs_stream* stream, const uint8_t* packed, const gs_run* runs,
                          int64_t run_count, const gs_column* to) {
  return on_stream(stream, [&] {
    const int64_t slices = std::min(kMostSlices, kEnoughBlocks / (run_count + 1) + 1);
    const auto kernel = to->type == GS_BYTES ? widen_strings : widen_runs;
    kernel<<<dim3(unsigned(run_count), unsigned(slices)), kRowThreads, 0, stream->cuda>>>(
        packed, runs, *to);
    check_launch();
  });
}
