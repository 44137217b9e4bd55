// Gathers the rows that a value function or a top-k limit has picked.
#include "window/chained_scan.cuh"

namespace gpuscan::window {
namespace {

// Where one row's value lies. A NULL has no place.
struct Place {
  bool valid;
  gs_column column;
  int64_t row;
};

__device__ Place place_of(const gs_picks& picks, int64_t row) {
  const int64_t position =
      is_valid(picks.positions, row) ? at<int64_t>(picks.positions, row) : picks.missing;
  if (position >= 0) return {is_valid(picks.source, position), picks.source, position};
  const bool falls_back = position == picks.missing && picks.fallback.data != nullptr;
  return {falls_back && is_valid(picks.fallback, row), picks.fallback, row};
}

__global__ void pick_rows(gs_picks picks, gs_column to) {
  const int64_t i = thread_row();
  Place place = {};
  if (i < picks.rows) {
    place = place_of(picks, picks.from + i);
    if (to.type != GS_BYTES) {
      store_bits(to, i, place.valid ? load_bits(place.column, place.row) : Words{0, 0});
    }
  }
  if (to.validity != nullptr) store_validity(to.validity, i, picks.rows, place.valid);
}

struct PickedOffsets : IntegerTotals {
  gs_picks picks;
  int64_t* offsets;

  __device__ Item load(int64_t i) const {
    const Place place = place_of(picks, picks.from + i);
    return place.valid ? length_of(place.column, place.row) : 0;
  }
  __device__ void store(int64_t i, Item, Item end) const {
    if (i == 0) offsets[0] = 0;
    offsets[i + 1] = end;
  }
};

__global__ void pick_bytes(gs_picks picks, gs_column to) {
  const int64_t i = thread_row() / kThreadsPerString;
  if (i >= picks.rows) return;
  const Place place = place_of(picks, picks.from + i);
  if (place.valid) copy_string(place.column, place.row, to, i);
}

// Flags the winners with one scan. An item's high half is the row at which the current key started.
// Its low half is the row at which the current group of ties started or, for a dense limit, the
// number of the key's groups before that one.
struct WinnerFlags : IntegerTotals {
  gs_winners winners;

  __device__ static int64_t low(Item item) { return item & 0xffffffff; }

  __device__ Item load(int64_t i) const {
    const int edge = winners.edges[i];
    if (edge & GS_EDGE_KEY) return (i << 32) + (winners.dense ? 0 : i);
    if (edge & GS_EDGE_PEER) return winners.dense ? 1 : i;
    return 0;
  }
  __device__ bool restarts(Item item) const { return item >> 32 != 0; }
  __device__ Item join(Item earlier, Item later) const {
    if (restarts(later)) return later;
    if (winners.dense) return earlier + later;
    return earlier - low(earlier) + max(low(earlier), later);
  }
  __device__ void store(int64_t i, Item, Item item) const {
    const int64_t ahead = winners.dense ? low(item) : low(item) - (item >> 32);
    winners.flags[i] = ahead < winners.limit;
  }
};

struct WinnerList : IntegerTotals {
  gs_winners winners;

  __device__ Item load(int64_t i) const { return winners.flags[i]; }
  __device__ void store(int64_t i, Item before, Item count) const {
    if (count > before) {
      winners.positions[before] = winners.order[i];
      winners.kept_edges[before] = winners.edges[i];
    }
    if (i == winners.rows - 1) *winners.count = count;
  }
};

}  // namespace
}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

gs_status gs_measure_picks(gs_stream* stream, const gs_picks* picks, int64_t* offsets,
                           void* workspace) {
  return on_stream(stream, [&] {
    chained_scan(stream, PickedOffsets{{}, *picks, offsets}, picks->rows, workspace);
  });
}

gs_status gs_gather_picks(gs_stream* stream, const gs_picks* picks, const gs_column* to) {
  return on_stream(stream, [&] {
    launch_rows(stream, picks->rows, pick_rows, *picks, *to);
    if (to->type == GS_BYTES) {
      launch_rows(stream, picks->rows * kThreadsPerString, pick_bytes, *picks, *to);
    }
  });
}

gs_status gs_list_winners(gs_stream* stream, const gs_winners* winners, void* workspace) {
  return on_stream(stream, [&] {
    chained_scan(stream, WinnerFlags{{}, *winners}, winners->rows, workspace);
    chained_scan(stream, WinnerList{{}, *winners}, winners->rows, workspace);
  });
}
