// Gives each row a bucket, and groups the rows by their buckets.
#include <algorithm>

#include "pack/hash.cuh"
#include "window/chained_scan.cuh"
#include "window/sort.cuh"

namespace gpuscan::pack {
namespace {

__global__ void bucket_by_hash(gs_grouping grouping, const gs_column* keys, int key_count,
                               bool as_spark) {
  const int64_t row = thread_row();
  if (row >= grouping.rows) return;
  const int32_t buckets = int32_t(grouping.buckets);
  if (as_spark) {
    const int32_t remainder = spark_hash::of_row(keys, key_count, row) % buckets;
    grouping.bucket_of[row] = remainder < 0 ? remainder + buckets : remainder;
  } else {
    grouping.bucket_of[row] = (row_hash::of_row(keys, key_count, row) >> 32) * buckets >> 32;
  }
}

// Orders two values that are not NULL, of two columns of one type.
__device__ int compare_across(const gs_column& a, int64_t a_row, const gs_column& b,
                              int64_t b_row) {
  if (a.type != GS_BYTES) {
    const ops::int128 x = ordered_value(a, a_row), y = ordered_value(b, b_row);
    return (x > y) - (x < y);
  }
  const uint8_t* a_bytes = string_at(a, a_row);
  const uint8_t* b_bytes = string_at(b, b_row);
  const int64_t a_length = length_of(a, a_row), b_length = length_of(b, b_row);
  for (int64_t i = 0; i < a_length && i < b_length; ++i) {
    if (a_bytes[i] != b_bytes[i]) return a_bytes[i] - b_bytes[i];
  }
  return (a_length > b_length) - (a_length < b_length);
}

__device__ bool lies_before(int64_t row, int origin, const gs_cut_key* keys, const gs_cut& cut) {
  for (int k = 0; k < cut.depth; ++k) {
    const gs_cut_key& key = keys[k];
    const bool valid = is_valid(key.column, row);
    if (valid != is_valid(key.bounds, cut.bound)) return valid != bool(key.nulls_first);
    const int order = valid ? compare_across(key.column, row, key.bounds, cut.bound) : 0;
    if (order != 0) return (order < 0) != bool(key.descending);
  }
  return origin < cut.origin;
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

__global__ void bucket_by_cuts(gs_grouping grouping, const gs_cut_key* keys, const gs_cut* cuts,
                               int origin) {
  const int64_t row = thread_row();
  if (row >= grouping.rows) return;
  grouping.bucket_of[row] = first_passing(
      grouping.buckets - 1, [&](int64_t cut) { return lies_before(row, origin, keys, cuts[cut]); });
}

__global__ void find_starts(gs_grouping grouping) {
  const uint64_t bucket = thread_row();
  if (bucket > uint64_t(grouping.buckets)) return;
  grouping.starts[bucket] =
      first_passing(grouping.rows, [&](int64_t i) { return grouping.bucket_of[i] >= bucket; });
}

}  // namespace
}  // namespace gpuscan::pack

using namespace gpuscan;
using namespace gpuscan::pack;

gs_status gs_bucket_by_hash(gs_stream* stream, const gs_grouping* grouping, const gs_column* keys,
                            int32_t key_count, int32_t as_spark) {
  return on_stream(stream, [&] {
    launch_rows(stream, grouping->rows, bucket_by_hash, *grouping, keys, key_count, as_spark != 0);
  });
}

gs_status gs_bucket_by_cuts(gs_stream* stream, const gs_grouping* grouping, const gs_cut_key* keys,
                            const gs_cut* cuts, int32_t origin) {
  return on_stream(stream, [&] {
    launch_rows(stream, grouping->rows, bucket_by_cuts, *grouping, keys, cuts, origin);
  });
}

gs_status gs_pack_workspace(gs_stream* stream, int64_t rows, int32_t string_count, int64_t* bytes) {
  return on_stream(stream,
                   [&] { *bytes = std::max(sort_bytes(rows), chain_bytes(rows * string_count)); });
}

gs_status gs_group_rows(gs_stream* stream, const gs_grouping* grouping, int32_t bits,
                        void* workspace) {
  const gs_status numbered = gs_identity_order(stream, grouping->rows, grouping->order);
  if (numbered != GS_OK) return numbered;
  return on_stream(stream, [&] {
    if (bits > 0) {
      sort_pairs(stream, grouping->bucket_of, grouping->order, grouping->rows, bits, workspace);
    }
    launch_rows(stream, grouping->buckets + 1, find_starts, *grouping);
  });
}
