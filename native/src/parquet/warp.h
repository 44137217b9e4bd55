// Lets the decoders be written once, for a warp on a GPU and for the host build that tests use.
//
// Outside each_lane, all 32 lanes run the same code on the same values. The host runs that once.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define GS_SHARED_CODE __host__ __device__ inline
#else
#define GS_SHARED_CODE inline
#endif

#ifdef __CUDA_ARCH__
#define GS_UNROLL _Pragma("unroll")
#else
#define GS_UNROLL
#endif

namespace gpuscan::parquet {

constexpr int kLanes = 32;

template <typename T>
GS_SHARED_CODE T lesser(T a, T b) {
  return a < b ? a : b;
}

// Afterwards every lane sees what any other wrote. No lane may read what another writes meanwhile.
template <typename Work>
GS_SHARED_CODE void each_lane(Work work) {
#ifdef __CUDA_ARCH__
  work(int(threadIdx.x % kLanes));
  __syncwarp();
#else
  for (int lane = kLanes - 1; lane >= 0; --lane) work(lane);
#endif
}

// The other lanes see what it wrote only after the next wait.
template <typename Work>
GS_SHARED_CODE void in_one_lane(Work work) {
#ifdef __CUDA_ARCH__
  if (threadIdx.x % kLanes != 0) return;
#endif
  work();
}

GS_SHARED_CODE void wait_for_lanes() {
  each_lane([](int) {});
}

// A bit for each lane for which the test is true.
template <typename Test>
GS_SHARED_CODE uint32_t lanes_where(Test test) {
#ifdef __CUDA_ARCH__
  return __ballot_sync(0xffffffff, test(int(threadIdx.x % kLanes)));
#else
  uint32_t lanes = 0;
  each_lane([&](int lane) { lanes |= uint32_t(test(lane)) << lane; });
  return lanes;
#endif
}

GS_SHARED_CODE int count_lanes(uint32_t lanes) {
#ifdef __CUDA_ARCH__
  return __popc(lanes);
#else
  return __builtin_popcount(lanes);
#endif
}

// Each lane loads several bytes before it stores any, so that it waits for memory only once.
GS_SHARED_CODE void copy_together(uint8_t* to, const uint8_t* from, int count) {
  constexpr int kEach = 32;
  each_lane([&](int lane) {
    for (int first = lane; first < count; first += kEach * kLanes) {
      uint8_t held[kEach];
      GS_UNROLL
      for (int i = 0; i < kEach; ++i) {
        held[i] = first + i * kLanes < count ? from[first + i * kLanes] : 0;
      }
      GS_UNROLL
      for (int i = 0; i < kEach; ++i) {
        if (first + i * kLanes < count) to[first + i * kLanes] = held[i];
      }
    }
  });
}

}  // namespace gpuscan::parquet
