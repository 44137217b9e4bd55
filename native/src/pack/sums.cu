// Adds up fingerprints and tallies by bucket. Both are sums of integers, so the order in which the
// threads add makes no difference.
#include "pack/hash.cuh"

namespace gpuscan::pack {
namespace {

// A thread takes a stretch of the grouped order. Its rows mostly share a bucket, so it keeps their
// sum in registers, and adds that to memory once.
constexpr int kRowsPerThread = 16;

struct Stretch {
  int64_t from;
  int64_t to;
};

__device__ Stretch thread_stretch(const gs_grouping& grouping) {
  const int64_t from = thread_row() * kRowsPerThread, to = from + kRowsPerThread;
  return {from, to < grouping.rows ? to : grouping.rows};
}

__device__ bool ends_run(const gs_grouping& grouping, const Stretch& stretch, int64_t i) {
  return i + 1 == stretch.to || grouping.bucket_of[i + 1] != grouping.bucket_of[i];
}

__global__ void add_fingerprints(gs_grouping grouping, const gs_column* columns, int count,
                                 uint64_t* sums) {
  const Stretch stretch = thread_stretch(grouping);
  uint64_t sum = 0;
  for (int64_t i = stretch.from; i < stretch.to; ++i) {
    sum += row_hash::of_row(columns, count, grouping.order[i]);
    if (ends_run(grouping, stretch, i)) {
      add_to(sums + grouping.bucket_of[i], sum);
      sum = 0;
    }
  }
}

// A thread's share of a tally, in registers. It holds three neighbouring digits, and moves them to
// memory when a term needs others.
struct PartialTally {
  uint64_t terms = 0;
  uint64_t largest = 0;
  int first_digit = 0;
  uint64_t digits[3] = {};

  __device__ void add_integer(int64_t value) {
    const uint64_t magnitude = value < 0 ? -uint64_t(value) : value;
    digits[0] += value;
    digits[1] += uint32_t(magnitude);
    digits[2] += magnitude >> 32;
  }

  __device__ void add_real(int64_t bits, uint64_t* tally) {
    const uint64_t magnitude = bits & ~kSign;
    if (magnitude == 0) return;
    largest = magnitude > largest ? magnitude : largest;
    const int exponent = int(magnitude >> 52);
    const uint64_t fraction = magnitude & ((uint64_t(1) << 52) - 1);
    const uint64_t significand = exponent == 0 ? fraction << 1 : fraction | uint64_t(1) << 52;
    if (exponent / 32 != first_digit) {
      move_digits_to(tally);
      first_digit = exponent / 32;
    }
    const uint64_t sign = bits < 0 ? ~uint64_t(0) : 1;
    const uint64_t upper = significand >> (32 - exponent % 32);
    digits[0] += sign * uint32_t(significand << exponent % 32);
    digits[1] += sign * uint32_t(upper);
    digits[2] += sign * (upper >> 32);
  }

  __device__ void move_to(uint64_t* tally) {
    add_to(tally + GS_TALLY_TERMS, terms);
    raise_to(tally + GS_TALLY_LARGEST, largest);
    terms = 0;
    largest = 0;
    move_digits_to(tally);
  }

  __device__ void move_digits_to(uint64_t* tally) {
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      add_to(tally + GS_TALLY_DIGITS + first_digit + i, digits[i]);
      digits[i] = 0;
    }
  }
};

__global__ void add_tallies(gs_grouping grouping, const __grid_constant__ gs_term term,
                            uint64_t* tallies) {
  const Stretch stretch = thread_stretch(grouping);
  PartialTally partial;
  for (int64_t i = stretch.from; i < stretch.to; ++i) {
    const int64_t row = grouping.order[i];
    uint64_t* tally = tallies + grouping.bucket_of[i] * GS_TALLY_WORDS;
    bool counts = true;
    for (int a = 0; a < term.argument_count; ++a) counts &= is_valid(term.arguments[a], row);
    partial.terms += counts;
    if (counts && term.addend == GS_ADD_INTEGER) {
      partial.add_integer(load_bits(term.arguments[0], row).first);
    } else if (counts && term.addend == GS_ADD_REAL) {
      partial.add_real(ops::real_bits(load_real(term.arguments[0], row)), tally);
    }
    if (ends_run(grouping, stretch, i)) partial.move_to(tally);
  }
}

}  // namespace
}  // namespace gpuscan::pack

using namespace gpuscan;
using namespace gpuscan::pack;

gs_status gs_add_fingerprints(gs_stream* stream, const gs_grouping* grouping,
                              const gs_column* columns, int32_t count, uint64_t* sums) {
  return on_stream(stream, [&] {
    launch_rows(stream, ceil_div(grouping->rows, kRowsPerThread), add_fingerprints, *grouping,
                columns, count, sums);
  });
}

gs_status gs_add_tallies(gs_stream* stream, const gs_grouping* grouping, const gs_term* term,
                         uint64_t* tallies) {
  return on_stream(stream, [&] {
    launch_rows(stream, ceil_div(grouping->rows, kRowsPerThread), add_tallies, *grouping, *term,
                tallies);
  });
}
