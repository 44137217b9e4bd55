// Frames that start at the edge of their key, in the grouping that RunningFold.java describes.
//
// One thread folds each block of a key. That leaves most of the card idle, and still takes a small
// part of the time of the copies around it.
#pragma once

#include "window/folding.cuh"

namespace gpuscan::window {

constexpr int64_t kBlockRows = 1024;

// The result for the rows from a key's start up to each row, stored at that row.
struct Prefixes {
  uint8_t* outcomes;
  int64_t* words;
  int width;

  __device__ void store(int64_t row, ops::Outcome outcome, const ops::Result& result) const {
    outcomes[row] = outcome;
#pragma unroll
    for (int i = 0; i < GS_RESULTS; ++i) {
      if (i < width) words[row * width + i] = result.words[i];
    }
  }

  __device__ ops::Outcome load(int64_t row, ops::Result& result) const {
#pragma unroll
    for (int i = 0; i < GS_RESULTS; ++i) result.words[i] = i < width ? words[row * width + i] : 0;
    return ops::Outcome(outcomes[row]);
  }
};

template <typename Op, typename State = typename Op::State>
__device__ State append_block(const Folding<Op>& folding, State state, int64_t first) {
#pragma unroll 1
  for (int64_t row = first; row < first + kBlockRows; ++row)
    state = folding.join(state, folding.lift(row));
  return state;
}

__device__ inline bool starts_block(const gs_bounds& bounds, int64_t row) {
  return row < bounds.rows && (row - bounds.key_starts[row]) % kBlockRows == 0;
}

// Folds each block that has another after it. Such blocks are full and do not overlap, so dividing
// the first row by the block size gives each an index of its own.
template <typename Op, typename State = typename Op::State>
__global__ void total_blocks(const __grid_constant__ Folding<Op> folding, State* blocks) {
  const gs_bounds& bounds = folding.aggregate.bounds;
  const int64_t row = thread_row();
  if (starts_block(bounds, row) && row + kBlockRows < bounds.key_ends[row]) {
    blocks[row / kBlockRows] = append_block(folding, State{}, row);
  }
}

// Replaces each block's total with the state that the next block starts from.
template <typename Op, typename State = typename Op::State>
__global__ void link_blocks(const __grid_constant__ Folding<Op> folding, State* blocks) {
  const gs_bounds& bounds = folding.aggregate.bounds;
  const int64_t row = thread_row();
  if (row >= bounds.rows || bounds.key_starts[row] != row) return;
  const int64_t end = bounds.key_ends[row];
  State start = folding.carried();
#pragma unroll 1
  for (int64_t first = row; first + kBlockRows < end; first += kBlockRows) {
    const State joined = folding.join(start, blocks[first / kBlockRows]);
    start = joined.flags & ops::kDoubtful ? append_block(folding, start, first) : joined;
    blocks[first / kBlockRows] = start;
  }
}

template <typename Op, typename State = typename Op::State>
__global__ void fold_blocks(const __grid_constant__ Folding<Op> folding, const State* blocks,
                            Prefixes prefixes) {
  const gs_bounds& bounds = folding.aggregate.bounds;
  const int64_t first = thread_row();
  if (!starts_block(bounds, first)) return;
  const int64_t end = min(first + kBlockRows, bounds.key_ends[first]);
  State state =
      first == bounds.key_starts[first] ? folding.carried() : blocks[first / kBlockRows - 1];
#pragma unroll 1
  for (int64_t row = first; row < end; ++row) {
    state = folding.join(state, folding.lift(row));
    ops::Result result;
    const ops::Outcome outcome = ops::finish(folding.op, state, result);
    prefixes.store(row, outcome, result);
  }
}

// Gives each row the result at the end of its frame. If the frame is constant, or holds none of
// this task's rows, the result comes from the carried state alone.
template <typename Op>
__global__ void gather_prefixes(const __grid_constant__ Folding<Op> folding, Prefixes prefixes) {
  const gs_bounds& bounds = folding.aggregate.bounds;
  const int64_t row = thread_row();
  ops::Result result = {};
  ops::Outcome outcome = ops::kNull;
  if (row < bounds.rows) {
    const int64_t upper = position(bounds, bounds.upper, row);
    const bool empty = folding.aggregate.fold == GS_CONSTANT || upper <= bounds.key_starts[row];
    outcome = empty ? ops::finish(folding.op, folding.carried(), result)
                    : prefixes.load(upper - 1, result);
  }
  write_result(folding.aggregate, row, outcome, result);
}

inline int prefix_width(const gs_aggregate& aggregate) {
  return aggregate.results[0].type == GS_INT128 ? 2 : aggregate.result_count;
}

template <typename State>
int64_t running_bytes(const gs_aggregate& aggregate) {
  const int64_t rows = aggregate.bounds.rows;
  return (rows / kBlockRows + 1) * sizeof(State) + rows * (1 + 8 * prefix_width(aggregate)) +
         3 * 256;
}

template <typename Op, typename State = typename Op::State>
void fold_running(const gs_stream* stream, const Folding<Op>& folding, void* workspace) {
  const int64_t rows = folding.aggregate.bounds.rows;
  const int width = prefix_width(folding.aggregate);
  State* blocks = carve<State>(workspace, rows / kBlockRows + 1);
  const Prefixes prefixes = {carve<uint8_t>(workspace, rows),
                             carve<int64_t>(workspace, rows * width), width};
  if (folding.aggregate.fold == GS_RUNNING) {
    launch_rows(stream, rows, total_blocks<Op>, folding, blocks);
    launch_rows(stream, rows, link_blocks<Op>, folding, blocks);
    launch_rows(stream, rows, fold_blocks<Op>, folding, blocks, prefixes);
  }
  launch_rows(stream, rows, gather_prefixes<Op>, folding, prefixes);
}

}  // namespace gpuscan::window
