// Launches the Parquet decoders. test/host_decoders.cpp runs the same ones on the host.
#include "parquet/layouts.h"
#include "parquet/values.h"
#include "window/chained_scan.cuh"

namespace gpuscan::parquet {
namespace {

using window::kRowThreads;
using window::kThreadsPerString;
using window::thread_row;

// A block is one warp, so that a few hundred pages spread over the whole card.
__global__ __launch_bounds__(kLanes) void locate_pages(gs_decoding call) {
  __shared__ Scratch scratch;
  const gs_page page = call.pages[blockIdx.x];
  if (!locate_page(call, page, scratch)) refusal(call) = 1;
}

__global__ void decode_chunks(gs_decoding call) {
  const int64_t first = thread_row() / kLanes * kLanes;
  if (first < call.rows) decode_rows(call, blockIdx.y, first);
}

struct LengthsToOffsets : window::IntegerTotals {
  int64_t* offsets;
  int64_t rows;
  int64_t* total;

  __device__ Item load(int64_t i) const { return offsets[i + 1]; }
  __device__ void store(int64_t i, Item, Item end) const {
    if (i == 0) offsets[0] = 0;
    if (i == rows - 1) *total = end;
    offsets[i + 1] = end;
  }
};

__global__ void decode_text(gs_decoding call, gs_chunk chunk) {
  const int64_t row = thread_row() / kThreadsPerString;
  if (row < call.rows) {
    copy_text(call, chunk, row, threadIdx.x % kThreadsPerString, kThreadsPerString);
  }
}

}  // namespace
}  // namespace gpuscan::parquet

using namespace gpuscan;
using namespace gpuscan::parquet;

gs_status gs_locate_values(gs_stream* stream, const gs_decoding* call) {
  return on_stream(stream, [&] {
    locate_pages<<<unsigned(call->page_count), kLanes, 0, stream->cuda>>>(*call);
    check_launch();
  });
}

int64_t gs_decoding_workspace(int64_t rows) { return window::chain_bytes(rows); }

gs_status gs_decode_values(gs_stream* stream, const gs_decoding* call, const gs_chunk* chunks,
                           void* workspace) {
  return on_stream(stream, [&] {
    const dim3 grid(unsigned(ceil_div(call->rows, kRowThreads)), unsigned(call->chunk_count));
    decode_chunks<<<grid, kRowThreads, 0, stream->cuda>>>(*call);
    check_launch();
    for (int64_t i = 0; i < call->chunk_count; ++i) {
      if (chunks[i].form != GS_STRING) continue;
      const LengthsToOffsets job = {{}, chunks[i].to.offsets, call->rows, &text_bytes(*call, i)};
      window::chained_scan(stream, job, call->rows, workspace);
    }
  });
}

gs_status gs_decode_text(gs_stream* stream, const gs_decoding* call, const gs_chunk* chunk) {
  return on_stream(stream, [&] {
    window::launch_rows(stream, call->rows * kThreadsPerString, decode_text, *call, *chunk);
  });
}
