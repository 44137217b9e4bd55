// Gives each row a bucket, and groups the rows by their buckets.
#include <algorithm>

#include "pack/hash.cuh"
#include "window/chained_scan.cuh"
#include "window/search.cuh"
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
