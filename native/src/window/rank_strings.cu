// Ranks strings by radix sorts of their words. Strings that may still be equal form a group, which
// is named by its first place in the order. Each round finds a group's fork, the first byte at
// which its strings differ, and sorts the group by the seven bytes from there. So equal strings and
// long shared prefixes are only compared, and need no round of their own.
#include "window/chained_scan.cuh"
#include "window/sort.cuh"

namespace gpuscan::window {
namespace {

constexpr int kWordBytes = 7;
constexpr uint32_t kAllEqual = 0xffffffff;

struct Groups {
  gs_column strings;
  int64_t rows;
  int32_t* order;
  int32_t* group_of;  // by row
  int32_t* known;     // by row: bytes that it surely shares with its group
  uint32_t* forks;    // by group: the first byte at which its strings differ
  int32_t* any_fork;

  // Seven bytes from the fork, then how many remain, so that "a" sorts before "a\0".
  __device__ uint64_t word(int32_t row) const {
    const uint32_t fork = forks[group_of[row]];
    if (fork == kAllEqual) return 0;
    const int64_t remaining = length_of(strings, row) - fork;
    uint64_t bytes = 0;
    for (int i = 0; i < kWordBytes; ++i) {
      bytes =
          bytes << 8 | (i < remaining ? at<uint8_t>(strings, strings.offsets[row] + fork + i) : 0);
    }
    return bytes << 4 | min(remaining, int64_t(kWordBytes + 1));
  }
};

__global__ void start_one_group(Groups groups) {
  const int64_t row = thread_row();
  if (row >= groups.rows) return;
  groups.order[row] = row;
  groups.group_of[row] = 0;
  groups.known[row] = 0;
}

__global__ void find_forks(Groups groups) {
  const int64_t row = thread_row();
  if (row >= groups.rows) return;
  const int32_t group = groups.group_of[row];
  const int32_t leader = groups.order[group];
  if (leader == row) return;
  const int64_t shared = shared_bytes(groups.strings, row, leader, groups.known[row]);
  if (shared == length_of(groups.strings, row) && shared == length_of(groups.strings, leader))
    return;
  // Read first: most threads of a large group would not lower it, and can skip the atomic.
  cuda::atomic_ref<uint32_t, cuda::thread_scope_device> fork(groups.forks[group]);
  if (shared < fork.load(cuda::memory_order_relaxed)) {
    fork.fetch_min(shared, cuda::memory_order_relaxed);
    *groups.any_fork = 1;
  }
}

__global__ void load_words(Groups groups, uint64_t* words) {
  const int64_t i = thread_row();
  if (i < groups.rows) words[i] = groups.word(groups.order[i]);
}

__global__ void load_groups(Groups groups, uint64_t* words) {
  const int64_t i = thread_row();
  if (i < groups.rows) words[i] = groups.group_of[groups.order[i]];
}

// Leaves in `starts` each place that starts a new group, and zero elsewhere.
__global__ void mark_new_groups(Groups groups, uint64_t* starts) {
  const int64_t i = thread_row();
  if (i >= groups.rows) return;
  const int32_t row = groups.order[i];
  const int32_t group = groups.group_of[row];
  starts[i] = group == i || groups.word(row) != groups.word(groups.order[i - 1]) ? i : 0;
  const uint32_t fork = groups.forks[group];
  groups.known[row] = fork == kAllEqual ? length_of(groups.strings, row) : fork;
}

struct NameGroups : RunningMaximum {
  Groups groups;
  const uint64_t* starts;

  __device__ Item load(int64_t i) const { return starts[i]; }
  __device__ void store(int64_t i, Item, Item start) const {
    groups.group_of[groups.order[i]] = start;
  }
};

bool has_forks(const gs_stream* stream, const Groups& groups) {
  check(cudaMemsetAsync(groups.forks, 0xff, groups.rows * sizeof(uint32_t), stream->cuda));
  check(cudaMemsetAsync(groups.any_fork, 0, sizeof(int32_t), stream->cuda));
  launch_rows(stream, groups.rows, find_forks, groups);
  int32_t any = 0;
  check(cudaMemcpyAsync(&any, groups.any_fork, sizeof any, cudaMemcpyDefault, stream->cuda));
  check(cudaStreamSynchronize(stream->cuda));
  return any != 0;
}

}  // namespace

int64_t string_rank_bytes(int64_t rows) { return rows * 20 + 5 * 256; }

}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

gs_status gs_rank_strings(gs_stream* stream, const gs_column* column, int64_t rows, int32_t* ranks,
                          void* workspace) {
  return on_stream(stream, [&] {
    const Groups groups = {*column,
                           rows,
                           carve<int32_t>(workspace, rows),
                           ranks,
                           carve<int32_t>(workspace, rows),
                           carve<uint32_t>(workspace, rows),
                           carve<int32_t>(workspace, 1)};
    uint64_t* words = carve<uint64_t>(workspace, rows);
    launch_rows(stream, rows, start_one_group, groups);
    for (int round = 0; has_forks(stream, groups); ++round) {
      launch_rows(stream, rows, load_words, groups, words);
      sort_pairs(stream, words, groups.order, rows, 8 * kWordBytes + 4, workspace);
      if (round > 0) {
        launch_rows(stream, rows, load_groups, groups, words);
        sort_pairs(stream, words, groups.order, rows, 64 - __builtin_clzll(rows), workspace);
      }
      launch_rows(stream, rows, mark_new_groups, groups, words);
      chained_scan(stream, NameGroups{{}, groups, words}, rows, workspace);
    }
  });
}
