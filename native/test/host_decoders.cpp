// gpuscan/parquet.h on host memory, so that tests can run the decoders with no GPU.
#include "parquet/layouts.h"
#include "parquet/values.h"

using namespace gpuscan::parquet;

GS_LAYOUT(gs_column, GS_FIELD(type), GS_FIELD(data), GS_FIELD(validity), GS_FIELD(offsets))

gs_status gs_locate_values(gs_stream*, const gs_decoding* call) {
  Scratch scratch;
  for (int64_t i = 0; i < call->page_count; ++i) {
    if (!locate_page(*call, call->pages[i], scratch)) refusal(*call) = 1;
  }
  return GS_OK;
}

int64_t gs_decoding_workspace(int64_t) { return 0; }

gs_status gs_decode_values(gs_stream*, const gs_decoding* call, const gs_chunk* chunks, void*) {
  for (int64_t i = 0; i < call->chunk_count; ++i) {
    for (int64_t first = 0; first < call->rows; first += kLanes) decode_rows(*call, i, first);
    if (chunks[i].form != GS_STRING) continue;
    int64_t* offsets = chunks[i].to.offsets;
    offsets[0] = 0;
    for (int64_t row = 0; row < call->rows; ++row) offsets[row + 1] += offsets[row];
    text_bytes(*call, i) = offsets[call->rows];
  }
  return GS_OK;
}

gs_status gs_decode_text(gs_stream*, const gs_decoding* call, const gs_chunk* chunk) {
  for (int64_t row = 0; row < call->rows; ++row) copy_text(*call, *chunk, row, 0, 1);
  return GS_OK;
}
