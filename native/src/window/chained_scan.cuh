// A single-pass scan, for counts and positions.
//
// A job describes the work. Its Item is 64-bit words, and all zero is the identity.
//
//   Item start() const;                                   // what precedes position 0
//   Item load(int64_t i) const;
//   Item join(const Item& earlier, const Item& later) const;
//   bool restarts(const Item& item) const;                // join(anything, item) is item
//   void store(int64_t i, const Item& exclusive, const Item& inclusive) const;
#pragma once

#include <cuda/atomic>

#include "window/column.cuh"

namespace gpuscan::window {

constexpr int kScanThreads = 256;
constexpr int kScanWarps = kScanThreads / 32;
constexpr int kItemsPerThread = 8;
constexpr int kTileItems = kScanThreads * kItemsPerThread;
constexpr int kMaxItemBytes = 8;

enum TileProgress : int { kPending, kHasTotal, kHasPrefix };

template <typename Item>
struct Chain {
  int* next_tile;
  int* progress;
  Item* totals;
  Item* prefixes;
};

inline int64_t chain_bytes(int64_t count) {
  return (ceil_div(count, kTileItems) + 1) * (2 * kMaxItemBytes + sizeof(int)) + 3 * 256;
}

template <typename Item, typename Map>
__device__ Item map_words(const Item* item, Map map) {
  uint64_t words[sizeof(Item) / 8];
#pragma unroll
  for (int i = 0; i < sizeof(Item) / 8; ++i) words[i] = map(item, i);
  Item mapped;
  memcpy(&mapped, words, sizeof(Item));
  return mapped;
}

template <typename Item>
__device__ Item from_lane(const Item& item, int lane) {
  return map_words(&item, [lane](const Item* from, int i) {
    unsigned long long word;
    memcpy(&word, reinterpret_cast<const char*>(from) + 8 * i, 8);
    return __shfl_sync(kWholeWarp, word, lane);
  });
}

// Reads what another block wrote. It bypasses the first-level cache, which may hold a stale copy.
template <typename Item>
__device__ Item load_published(const Item* item) {
  return map_words(item, [](const Item* from, int i) {
    return __ldcg(reinterpret_cast<const unsigned long long*>(from) + i);
  });
}

__device__ inline auto progress_of(int* progress, int tile) {
  return cuda::atomic_ref<int, cuda::thread_scope_device>(progress[tile]);
}

// The join of everything before `tile`, computed by one whole warp.
//
// Timing decides which finished prefix is found. It cannot change the result, because every prefix
// is the same left-to-right fold of the tiles' totals, and this continues that fold.
template <typename Job, typename Item>
__device__ Item look_back(const Job& job, const Chain<Item>& chain, int tile) {
  const int lane = threadIdx.x;
  int origin = tile - 1;
  for (;; origin -= 32) {
    int progress = kHasTotal;
    if (origin - lane >= 0) {
      do {
        progress = progress_of(chain.progress, origin - lane).load(cuda::memory_order_acquire);
      } while (progress == kPending);
    }
    // Tile 0 publishes nothing but its prefix, so the search ends there at the latest.
    const unsigned finished = __ballot_sync(kWholeWarp, progress == kHasPrefix);
    if (finished != 0) {
      origin -= __ffs(finished) - 1;
      break;
    }
  }
  // Synchronise, because each lane will read tiles that only another lane saw published.
  __syncwarp();
  Item prefix = load_published(chain.prefixes + origin);
  for (int first = origin + 1; first < tile; first += 32) {
    const Item total = first + lane < tile ? load_published(chain.totals + first + lane) : Item{};
    for (int i = 0; i < min(32, tile - first); ++i) prefix = job.join(prefix, from_lane(total, i));
  }
  return prefix;
}

// Publishes a tile's total and then its prefix. Returns the join of all earlier tiles.
template <typename Job, typename Item>
__device__ Item link_tile(const Job& job, const Chain<Item>& chain, int tile, const Item& total) {
  const auto publish = [&](TileProgress progress, Item* slots, const Item& item) {
    if (threadIdx.x != 0) return;
    slots[tile] = item;
    progress_of(chain.progress, tile).store(progress, cuda::memory_order_release);
  };
  const bool stands_alone = job.restarts(total);
  if (stands_alone) {
    publish(kHasPrefix, chain.prefixes, total);
  } else if (tile > 0) {
    publish(kHasTotal, chain.totals, total);
  }
  const Item before = tile == 0 ? job.start() : look_back(job, chain, tile);
  if (!stands_alone) publish(kHasPrefix, chain.prefixes, job.join(before, total));
  return before;
}

template <typename Job, typename Item = typename Job::Item>
__global__ __launch_bounds__(kScanThreads) void scan_tiles(const __grid_constant__ Job job,
                                                           int64_t count, Chain<Item> chain) {
  __shared__ int shared_tile;
  __shared__ Item warp_items[kScanWarps];

  // Tiles are numbered as blocks start, so a block waits only for blocks that are running.
  if (threadIdx.x == 0) shared_tile = atomicAdd(chain.next_tile, 1);
  __syncthreads();
  const int tile = shared_tile;
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const int64_t begin = int64_t(tile) * kTileItems + threadIdx.x * kItemsPerThread;
  const int64_t end = min(count, begin + kItemsPerThread);

  Item running{};
#pragma unroll 1
  for (int64_t i = begin; i < end; ++i) running = job.join(running, job.load(i));

#pragma unroll 1
  for (int step = 1; step < 32; step *= 2) {
    const Item earlier = from_lane(running, max(lane - step, 0));
    if (lane >= step) running = job.join(earlier, running);
  }
  if (lane == 31) warp_items[warp] = running;
  const Item earlier_lanes = from_lane(running, max(lane - 1, 0));
  __syncthreads();

  if (warp == 0) {
    Item total{};
    Item earlier_warps{};
#pragma unroll 1
    for (int w = 0; w < kScanWarps; ++w) {
      if (w == lane) earlier_warps = total;
      total = job.join(total, warp_items[w]);
    }
    const Item before = link_tile(job, chain, tile, total);
    __syncwarp();
    if (lane < kScanWarps) warp_items[lane] = job.join(before, earlier_warps);
  }
  __syncthreads();

  running = warp_items[warp];
  if (lane > 0) running = job.join(running, earlier_lanes);
#pragma unroll 1
  for (int64_t i = begin; i < end; ++i) {
    const Item inclusive = job.join(running, job.load(i));
    job.store(i, running, inclusive);
    running = inclusive;
  }
}

template <typename Job>
void chained_scan(const gs_stream* stream, const Job& job, int64_t count, void* workspace) {
  using Item = typename Job::Item;
  static_assert(sizeof(Item) % 8 == 0 && sizeof(Item) <= kMaxItemBytes);
  const int64_t tiles = ceil_div(count, kTileItems);
  int* counters = carve<int>(workspace, tiles + 1);
  check(cudaMemsetAsync(counters, 0, (tiles + 1) * sizeof(int), stream->cuda));
  Item* totals = carve<Item>(workspace, tiles);
  const Chain<Item> chain = {counters, counters + 1, totals, carve<Item>(workspace, tiles)};
  scan_tiles<<<unsigned(tiles), kScanThreads, 0, stream->cuda>>>(job, count, chain);
  check_launch();
}

// The base of jobs that add up integers.
struct IntegerTotals {
  using Item = int64_t;
  __device__ Item start() const { return 0; }
  __device__ Item join(Item earlier, Item later) const { return earlier + later; }
  __device__ bool restarts(Item) const { return false; }
};

// The base of jobs that keep the largest of integers that are never negative.
struct RunningMaximum : IntegerTotals {
  __device__ Item join(Item earlier, Item later) const { return max(earlier, later); }
};

}  // namespace gpuscan::window
