// The edges of keys and ties, the lists of values, and the positions of RANGE bounds.
#include "window/bounds.cuh"
#include "window/chained_scan.cuh"

namespace gpuscan::window {
namespace {

using ops::int128;

struct RunStarts : RunningMaximum {
  const uint8_t* edges;
  int edge;
  int64_t* starts;

  __device__ Item load(int64_t i) const { return edges[i] & edge ? i : 0; }
  __device__ void store(int64_t i, Item, Item start) const { starts[i] = start; }
};

// Finds the ends of runs by scanning backward, for the number of rows that follow each run.
struct RunEnds : RunningMaximum {
  const uint8_t* edges;
  int edge;
  int64_t rows;
  int64_t* ends;

  __device__ Item load(int64_t i) const { return i > 0 && edges[rows - i] & edge ? i : 0; }
  __device__ void store(int64_t i, Item, Item after) const { ends[rows - 1 - i] = rows - after; }
};

struct PeerEdgeCounts : IntegerTotals {
  const uint8_t* edges;
  int64_t* counts;

  __device__ Item load(int64_t i) const { return edges[i] & GS_EDGE_PEER; }
  __device__ void store(int64_t i, Item, Item count) const {
    if (i == 0) counts[0] = 0;
    counts[i + 1] = count;
  }
};

struct ValueList : IntegerTotals {
  gs_column column;
  int64_t* counts;
  int64_t* positions;

  __device__ Item load(int64_t i) const { return is_valid(column, i); }
  __device__ void store(int64_t i, Item before, Item count) const {
    if (i == 0) counts[0] = 0;
    counts[i + 1] = count;
    if (count > before) positions[before] = i;
  }
};

// The twin of Point.java.
struct Point {
  int band;
  int128 value;
  bool overflowed;

  __device__ bool operator<(const Point& other) const {
    return band != other.band ? band < other.band : value < other.value;
  }
};

__device__ Point directed(const gs_search& search, int128 value, bool overflowed) {
  return {0, search.descending ? ~value : value, overflowed};
}

__device__ Point value_at(const gs_search& search, const gs_column& column, int64_t row) {
  if (!is_valid(column, row)) return {search.nulls_first ? -1 : 1, 0, false};
  return directed(search, ordered_value(column, row), false);
}

__device__ Point bound_at(const gs_search& search, int64_t row) {
  const gs_column& order = search.order;
  if (search.values.data != nullptr) return value_at(search, search.values, row);
  if (!is_valid(order, row)) return value_at(search, order, row);
  if (is_real(order)) {
    const double x = load_real(order, row), offset = __longlong_as_double(search.offset[0]);
    return directed(
        search, ordered(order.type == GS_FLOAT32 ? float(x) + float(offset) : x + offset), false);
  }
  const int128 value = load_bits(order, row).integer();
  const int128 offset = Words{search.offset[0], search.offset[1]}.integer();
  const int128 sum = int128(static_cast<unsigned __int128>(value) + offset);
  if (order.type == GS_INT128) {
    const bool beyond = ((value ^ sum) & (offset ^ sum)) < 0;
    return directed(search, beyond ? Words{-1, INT64_MAX}.integer() ^ value >> 127 : sum, false);
  }
  const int unused = 64 - (8 << (order.type - GS_INT8));
  const int64_t wrapped = int64_t(uint64_t(sum) << unused) >> unused;
  return directed(search, wrapped, search.checked && wrapped != sum);
}

__global__ void search_rows(gs_search search) {
  const int64_t row = thread_row();
  if (row >= search.rows) return;
  const Point bound = bound_at(search, row);
  int64_t low = search.key_starts[row], high = search.caps[row];
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    const Point candidate = value_at(search, search.order, middle);
    if (search.upper ? bound < candidate : !(candidate < bound)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  search.positions[row] = low;
}

// Spark never moves a bound back, and computes it only while it has room to move.
struct NeverBack : RunningMaximum {
  gs_search search;

  __device__ Item load(int64_t i) const { return search.positions[i]; }
  __device__ void store(int64_t i, Item before, Item position) const {
    search.positions[i] = position;
    if (search.checked && max(before, search.key_starts[i]) < search.caps[i] &&
        bound_at(search, i).overflowed) {
      note(search.watch, i);
    }
  }
};

}  // namespace
}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

int64_t gs_scan_workspace(int64_t rows) { return chain_bytes(rows); }

gs_status gs_find_runs(gs_stream* stream, const uint8_t* edges, int32_t edge, int64_t rows,
                       int64_t* starts, int64_t* ends, void* workspace) {
  return on_stream(stream, [&] {
    chained_scan(stream, RunStarts{{}, edges, edge, starts}, rows, workspace);
    chained_scan(stream, RunEnds{{}, edges, edge, rows, ends}, rows, workspace);
  });
}

gs_status gs_count_peer_edges(gs_stream* stream, const uint8_t* edges, int64_t rows,
                              int64_t* counts, void* workspace) {
  return on_stream(stream, [&] {
    chained_scan(stream, PeerEdgeCounts{{}, edges, counts}, rows, workspace);
  });
}

gs_status gs_list_values(gs_stream* stream, const gs_column* column, int64_t rows, int64_t* counts,
                         int64_t* positions, void* workspace) {
  return on_stream(stream, [&] {
    chained_scan(stream, ValueList{{}, *column, counts, positions}, rows, workspace);
  });
}

gs_status gs_search_bound(gs_stream* stream, const gs_search* search, void* workspace) {
  return on_stream(stream, [&] {
    launch_rows(stream, search->rows, search_rows, *search);
    chained_scan(stream, NeverBack{{}, *search}, search->rows, workspace);
  });
}
