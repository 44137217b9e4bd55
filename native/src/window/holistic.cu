// Quantiles, distinct counts, and the bounds and links from which the host makes lists and sets.
#include "window/bounds.cuh"
#include "window/wavelet.cuh"

namespace gpuscan::window {
namespace {

__device__ Span frame_of(const gs_bounds& bounds, int64_t row) {
  const int64_t lower = position(bounds, bounds.lower, row);
  return {int32_t(lower), int32_t(max(lower, position(bounds, bounds.upper, row)))};
}

__global__ void write_ranks(const int32_t* order, int64_t rows, int32_t* symbols) {
  const int64_t rank = thread_row();
  if (rank < rows) symbols[order[rank]] = int32_t(rank);
}

// The twin of Quantile.place in Holistic.java.
__device__ int64_t place_of(const gs_quantile& quantile, int64_t values) {
  const double fraction = __longlong_as_double(quantile.fraction);
  int64_t place;
  if (quantile.rounding == GS_CUMULATIVE) {
    place = max(int64_t(1), int64_t(ceil(double(values) * fraction))) - 1;
  } else {
    const double exact = double(values - 1) * fraction;
    place = int64_t(quantile.rounding == GS_UP ? ceil(exact) : exact);
  }
  return quantile.descending ? values - 1 - place : place;
}

// NULLs have the highest ranks, so counting up to a frame's number of values never reaches one.
__global__ void pick_quantile(gs_quantile quantile, Matrix matrix) {
  const int64_t row = thread_row();
  int64_t values = 0;
  if (row < matrix.rows) {
    const Span frame = frame_of(quantile.bounds, row);
    const int64_t* before = quantile.value_counts;
    values = before == nullptr ? frame.size() : before[frame.to] - before[frame.from];
    Words bits = {0, 0};
    if (values > 0) {
      const int32_t rank = matrix.nth(frame, int32_t(place_of(quantile, values)));
      bits = load_bits(quantile.values, quantile.order[rank]);
    }
    quantile.counts[row] = values;
    store_bits(quantile.picked, row, bits);
  }
  store_validity(quantile.picked.validity, row, matrix.rows, values > 0);
}

__global__ void link_values(gs_links links) {
  const int64_t rank = thread_row();
  if (rank >= links.rows) return;
  const int64_t row = links.order[rank];
  if (!is_valid(links.values, row)) {
    links.previous[row] = links.rows;
    links.next[row] = -1;
    return;
  }
  const bool alone =
      links.nans_differ && is_real(links.values) && isnan(load_real(links.values, row));
  const auto repeats = [&](int64_t i) {
    return !alone && i > 0 && i < links.rows && links.edges[i] == 0;
  };
  links.previous[row] = repeats(rank) ? links.order[rank - 1] : -1;
  links.next[row] = repeats(rank + 1) ? links.order[rank + 1] : links.rows;
}

// A row's symbol is the earliest frame start for which it is the first row with its value. A NULL
// gets the number of rows, where no frame that holds a row can start, so it is never counted.
__global__ void write_earliest_starts(const int64_t* previous, int64_t rows, int32_t* symbols) {
  const int64_t row = thread_row();
  if (row < rows) symbols[row] = int32_t(min(previous[row] + 1, rows));
}

__global__ void count_firsts(gs_bounds bounds, Matrix matrix, int64_t* counts) {
  const int64_t row = thread_row();
  if (row >= bounds.rows) return;
  const Span frame = frame_of(bounds, row);
  counts[row] = matrix.count_up_to(frame, frame.from);
}

__global__ void write_bounds(gs_bounds bounds, int64_t* lower, int64_t* upper) {
  const int64_t row = thread_row();
  if (row >= bounds.rows) return;
  const Span frame = frame_of(bounds, row);
  lower[row] = frame.from;
  upper[row] = frame.to;
}

}  // namespace
}  // namespace gpuscan::window

using namespace gpuscan;
using namespace gpuscan::window;

int64_t gs_matrix_bytes(int64_t rows) {
  const Matrix matrix = Matrix::at(nullptr, rows);
  return matrix.levels * matrix.blocks_per_level() * sizeof(BitBlock);
}

int64_t gs_matrix_workspace(int64_t rows) { return matrix_workspace(rows); }

gs_status gs_index_ranks(gs_stream* stream, const int32_t* order, int64_t rows, void* matrix,
                         void* workspace) {
  return on_stream(stream, [&] {
    int32_t* symbols = carve<int32_t>(workspace, rows);
    launch_rows(stream, rows, write_ranks, order, rows, symbols);
    build_matrix(stream, Matrix::at(matrix, rows), symbols, workspace);
  });
}

gs_status gs_pick_quantile(gs_stream* stream, const gs_quantile* quantile) {
  return on_stream(stream, [&] {
    const int64_t rows = quantile->bounds.rows;
    launch_rows(stream, rows, pick_quantile, *quantile, Matrix::at(quantile->matrix, rows));
  });
}

gs_status gs_link_values(gs_stream* stream, const gs_links* links) {
  return on_stream(stream, [&] { launch_rows(stream, links->rows, link_values, *links); });
}

gs_status gs_count_distinct(gs_stream* stream, const gs_bounds* bounds, const int64_t* previous,
                            int64_t* counts, void* matrix, void* workspace) {
  return on_stream(stream, [&] {
    const int64_t rows = bounds->rows;
    int32_t* symbols = carve<int32_t>(workspace, rows);
    launch_rows(stream, rows, write_earliest_starts, previous, rows, symbols);
    build_matrix(stream, Matrix::at(matrix, rows), symbols, workspace);
    launch_rows(stream, rows, count_firsts, *bounds, Matrix::at(matrix, rows), counts);
  });
}

gs_status gs_write_bounds(gs_stream* stream, const gs_bounds* bounds, int64_t* lower,
                          int64_t* upper) {
  return on_stream(stream,
                   [&] { launch_rows(stream, bounds->rows, write_bounds, *bounds, lower, upper); });
}
