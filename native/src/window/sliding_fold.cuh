// Frames whose start moves, in the grouping that SlidingFold.java describes. One thread folds each
// frame, from at most 30 nodes of each level of its key's tree.
#pragma once

#include "window/folding.cuh"

namespace gpuscan::window {

constexpr int kFanBits = 4;
constexpr int kFan = 1 << kFanBits;
constexpr int kMaxHeight = 8;

__host__ __device__ constexpr int64_t node_rows(int height) {
  return int64_t(1) << kFanBits * height;
}

template <typename Op>
struct Tree {
  using State = typename Op::State;

  Folding<Op> folding;
  // A node is stored at its first row divided by its size. Nodes of one height do not overlap, so
  // no two share an index.
  State* levels[kMaxHeight];

  __device__ State node(int height, int64_t first) const {
    return height == 0 ? folding.lift(first) : levels[height][first >> kFanBits * height];
  }

  __noinline__ __device__ State forward(int height, int64_t from, int64_t to) const {
    State state{};
#pragma unroll 1
    for (int64_t at = from; at < to; at += node_rows(height))
      state = folding.join(state, node(height, at));
    return state;
  }

  __device__ State backward(int height, int64_t from, int64_t to) const {
    State state{};
#pragma unroll 1
    for (int64_t at = to - node_rows(height); at >= from; at -= node_rows(height)) {
      state = folding.join(node(height, at), state);
    }
    return state;
  }

  __device__ State fold(int64_t key, int64_t lower, int64_t upper) const {
    const auto from = [&](int height) {
      return key + ((lower - key + node_rows(height) - 1) & -node_rows(height));
    };
    const auto to = [&](int height) { return key + ((upper - key) & -node_rows(height)); };
    int top = 0;
    while (to(top) - from(top) > node_rows(top + 1)) ++top;
    State state = forward(top, from(top), to(top));
#pragma unroll 1
    for (int height = top - 1; height >= 0; --height) {
      state = folding.join(backward(height, from(height), from(height + 1)), state);
      state = folding.join(state, forward(height, to(height + 1), to(height)));
    }
    return state;
  }

  // Folds a frame whose usual grouping gave a doubtful state. It goes from left to right, each time
  // appending the largest node that fits and leaves the state trustworthy, or else a single row.
  __noinline__ __device__ State from_the_left(int64_t key, int64_t lower, int64_t upper) const {
    State state{};
    for (int64_t at = lower; at < upper;) {
      int height = 0;
      while ((at - key) % node_rows(height + 1) == 0 && at + node_rows(height + 1) <= upper)
        ++height;
      State joined;
      for (;; --height) {
        joined = folding.join(state, node(height, at));
        if (height == 0 || !(joined.flags & ops::kDoubtful)) break;
      }
      state = joined;
      at += node_rows(height);
    }
    return folding.join(state, folding.carried());
  }
};

template <typename Op>
__global__ void build_level(const __grid_constant__ Tree<Op> tree, int height) {
  const gs_bounds& bounds = tree.folding.aggregate.bounds;
  const int64_t row = thread_row();
  const int64_t size = node_rows(height);
  if (row < bounds.rows && ((row - bounds.key_starts[row]) & (size - 1)) == 0 &&
      row + size <= bounds.key_ends[row]) {
    tree.levels[height][row >> kFanBits * height] = tree.forward(height - 1, row, row + size);
  }
}

template <typename Op>
__global__ __launch_bounds__(kRowThreads) void fold_frames(const __grid_constant__ Tree<Op> tree) {
  const Folding<Op>& folding = tree.folding;
  const gs_bounds& bounds = folding.aggregate.bounds;
  const int64_t row = thread_row();
  ops::Result result = {};
  ops::Outcome outcome = ops::kNull;
  if (row < bounds.rows) {
    const int64_t key = bounds.key_starts[row];
    const int64_t lower = position(bounds, bounds.lower, row);
    const int64_t upper = max(lower, position(bounds, bounds.upper, row));
    auto state = folding.join(tree.fold(key, lower, upper), folding.carried());
    if (state.flags & ops::kDoubtful) state = tree.from_the_left(key, lower, upper);
    outcome = ops::finish(folding.op, state, result);
  }
  write_result(folding.aggregate, row, outcome, result);
}

template <typename State>
int64_t sliding_bytes(int64_t rows) {
  return (rows / (kFan - 1) + kMaxHeight) * sizeof(State) + kMaxHeight * 256;
}

template <typename Op>
void fold_sliding(const gs_stream* stream, const Folding<Op>& folding, void* workspace) {
  const int64_t rows = folding.aggregate.bounds.rows;
  Tree<Op> tree = {folding, {}};
  for (int height = 1; node_rows(height) <= rows; ++height) {
    tree.levels[height] = carve<typename Op::State>(workspace, rows / node_rows(height) + 1);
    launch_rows(stream, rows, build_level<Op>, tree, height);
  }
  launch_rows(stream, rows, fold_frames<Op>, tree);
}

}  // namespace gpuscan::window
