// One aggregate over every frame of sorted rows.
#include "ops/catalogue.cuh"
#include "window/running_fold.cuh"
#include "window/sliding_fold.cuh"

using namespace gpuscan;
using namespace gpuscan::window;

int32_t gs_monoid_words(int64_t* sizes, int32_t capacity) {
  const std::vector<int64_t> all = ops::Monoids::state_words();
  const int32_t count = std::min<int32_t>(capacity, all.size());
  std::copy_n(all.begin(), count, sizes);
  return count;
}

gs_status gs_aggregate_workspace(const gs_aggregate* aggregate, int64_t* bytes) {
  return guarded([&] {
    ops::Monoids::with(*aggregate, [&](auto op) {
      using State = typename decltype(op)::State;
      *bytes = aggregate->fold == GS_SLIDING ? sliding_bytes<State>(aggregate->bounds.rows)
                                             : running_bytes<State>(*aggregate);
    });
  });
}

gs_status gs_aggregate_frames(gs_stream* stream, const gs_aggregate* aggregate, void* workspace) {
  return on_stream(stream, [&] {
    ops::Monoids::with(*aggregate, [&](auto op) {
      const Folding<decltype(op)> folding = {op, *aggregate};
      if (aggregate->fold == GS_SLIDING) {
        fold_sliding(stream, folding, workspace);
      } else {
        fold_running(stream, folding, workspace);
      }
    });
  });
}
