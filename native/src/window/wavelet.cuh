// A wavelet matrix, which finds the nth smallest symbol of any range of an array, or counts those
// up to a limit, in one step for each bit.
//
// Each row has a symbol, from 0 to the number of rows. A level holds one bit of every symbol, the
// highest first. The symbols then move to the next level in a stable order, those with a zero
// first. So the zeros of a range are one range of the next level, and its ones are another.
#pragma once

#include "window/chained_scan.cuh"

namespace gpuscan::window {

// The bits of 32 symbols at one level, and how many ones that level has before them.
struct alignas(8) BitBlock {
  uint32_t bits;
  uint32_t ones_before;
};

// The positions from one up to but not another.
struct Span {
  int32_t from, to;

  __device__ int32_t size() const { return to - from; }
};

struct Level {
  BitBlock* blocks;
  int32_t rows;

  __device__ int32_t ones_before(int32_t i) const {
    const BitBlock block = blocks[i / 32];
    return block.ones_before + __popc(block.bits & ((1u << i % 32) - 1));
  }

  // Where the zeros and the ones of a span lie in the next level.
  __device__ void split(Span span, Span& zeros, Span& ones) const {
    const int32_t from = ones_before(span.from), to = ones_before(span.to);
    const int32_t all_zeros = rows - ones_before(rows);
    zeros = {span.from - from, span.to - to};
    ones = {all_zeros + from, all_zeros + to};
  }
};

struct Matrix {
  BitBlock* blocks;
  int32_t rows;
  int levels;

  static Matrix at(const void* memory, int64_t rows) {
    return {static_cast<BitBlock*>(const_cast<void*>(memory)), int32_t(rows),
            64 - __builtin_clzll(rows)};
  }

  // There is always a block for the position after the last row.
  __host__ __device__ int64_t blocks_per_level() const { return rows / 32 + 1; }

  __host__ __device__ Level level(int bit) const {
    return {blocks + bit * blocks_per_level(), rows};
  }

  // The symbol at a place, from 0, among those of a span in ascending order.
  __device__ int32_t nth(Span span, int32_t place) const {
    int32_t symbol = 0;
    for (int bit = levels - 1; bit >= 0; --bit) {
      Span zeros, ones;
      level(bit).split(span, zeros, ones);
      if (place < zeros.size()) {
        span = zeros;
      } else {
        place -= zeros.size();
        symbol |= 1 << bit;
        span = ones;
      }
    }
    return symbol;
  }

  // How many symbols of a span are at most a limit, which is at most the number of rows.
  __device__ int32_t count_up_to(Span span, int32_t limit) const {
    int32_t below = 0;
    for (int bit = levels - 1; bit >= 0; --bit) {
      Span zeros, ones;
      level(bit).split(span, zeros, ones);
      if (limit >> bit & 1) {
        below += zeros.size();
        span = ones;
      } else {
        span = zeros;
      }
    }
    return below + span.size();
  }
};

static __global__ void mark_bits(Level level, const int32_t* symbols, int bit) {
  const int64_t i = thread_row();
  const unsigned bits = __ballot_sync(kWholeWarp, i < level.rows && (symbols[i] >> bit & 1));
  if (i % 32 == 0 && i <= level.rows) level.blocks[i / 32].bits = bits;
}

struct CountOnes : IntegerTotals {
  BitBlock* blocks;

  __device__ Item load(int64_t i) const { return __popc(blocks[i].bits); }
  __device__ void store(int64_t i, Item before, Item) const { blocks[i].ones_before = before; }
};

static __global__ void move_symbols(Level level, const int32_t* symbols, int bit, int32_t* moved) {
  const int64_t i = thread_row();
  if (i >= level.rows) return;
  Span zeros, ones;
  level.split({int32_t(i), int32_t(i)}, zeros, ones);
  moved[symbols[i] >> bit & 1 ? ones.from : zeros.from] = symbols[i];
}

// Bytes for the symbols, and then for the workspace of build_matrix.
inline int64_t matrix_workspace(int64_t rows) {
  return 2 * (rows * sizeof(int32_t) + 256) + chain_bytes(rows / 32 + 1);
}

// Builds the matrix of the symbols, and overwrites them as it goes.
inline void build_matrix(const gs_stream* stream, const Matrix& matrix, int32_t* symbols,
                         void* workspace) {
  int32_t* moved = carve<int32_t>(workspace, matrix.rows);
  for (int bit = matrix.levels - 1; bit >= 0; --bit) {
    const Level level = matrix.level(bit);
    launch_rows(stream, int64_t(matrix.rows) + 1, mark_bits, level, symbols, bit);
    chained_scan(stream, CountOnes{{}, level.blocks}, matrix.blocks_per_level(), workspace);
    if (bit > 0) launch_rows(stream, matrix.rows, move_symbols, level, symbols, bit, moved);
    std::swap(symbols, moved);
  }
}

}  // namespace gpuscan::window
