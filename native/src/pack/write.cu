// Writes the columns into the payloads. Places have any alignment, so it stores single bytes, and
// no two threads share one.
#include "pack/columns.cuh"

namespace gpuscan::pack {
namespace {

__device__ void write_number(const gs_narrowed& numbers, int64_t bucket, int64_t rank,
                             uint64_t value, uint8_t* output) {
  if (numbers.places == nullptr) return;
  uint8_t* bytes = output + numbers.places[bucket] + rank * numbers.width;
  const uint64_t excess = value - numbers.base;
  for (int i = 0; i < numbers.width; ++i) bytes[i] = uint8_t(excess >> 8 * i);
}

__global__ void write_columns(int count, gs_grouping grouping, const gs_packed_column* columns,
                              uint8_t* output) {
  const int64_t i = column_thread(count);
  if (i >= grouping.rows) return;
  const gs_packed_column packed = columns[block_column(count)];
  const int64_t bucket = grouping.bucket_of[i];
  const int64_t rank = i - grouping.starts[bucket];
  const Words numbers = numbers_of(packed.column, grouping.order[i]);
  write_number(packed.numbers, bucket, rank, numbers.first, output);
  write_number(packed.high_words, bucket, rank, numbers.second, output);
  if (packed.column.validity != nullptr && rank % 8 == 0) {
    const int64_t end = grouping.starts[bucket + 1];
    unsigned nulls = 0;
    for (int bit = 0; bit < 8 && i + bit < end; ++bit) {
      nulls |= unsigned(!is_valid(packed.column, grouping.order[i + bit])) << bit;
    }
    output[packed.null_places[bucket] + rank / 8] = uint8_t(nulls);
  }
}

// Writes the tails of the strings. A bucket's first non-empty string is written whole, and that
// puts the shared prefix in place.
__global__ void write_text(int count, gs_grouping grouping, const gs_packed_text* strings,
                           const uint64_t* sizes_before, uint8_t* output) {
  const int64_t i = column_thread(count) / kThreadsPerString;
  if (i >= grouping.rows) return;
  const gs_packed_text text = strings[block_column(count)];
  const int64_t bucket = grouping.bucket_of[i];
  const uint64_t* before = sizes_before + block_column(count) * grouping.rows;
  const uint64_t earlier = before[i] - before[grouping.starts[bucket]];
  // Where the string would start if its own prefix were written too.
  const int64_t place =
      text.places[bucket] + length_in(earlier) - strings_in(earlier) * text.prefix_bytes;
  const int64_t skipped = strings_in(earlier) == 0 ? 0 : text.prefix_bytes;
  const int64_t row = grouping.order[i];
  const uint8_t* bytes = string_at(text.column, row);
  const int64_t length = length_of(text.column, row);
  for (int64_t byte = skipped + threadIdx.x % kThreadsPerString; byte < length;
       byte += kThreadsPerString) {
    output[place + byte] = bytes[byte];
  }
}

}  // namespace
}  // namespace gpuscan::pack

using namespace gpuscan;
using namespace gpuscan::pack;

gs_status gs_write_columns(gs_stream* stream, const gs_grouping* grouping,
                           const gs_packed_column* columns, int32_t count, uint8_t* output) {
  return on_stream(stream, [&] {
    launch_columns(stream, count, grouping->rows, write_columns, *grouping, columns, output);
  });
}

gs_status gs_write_text(gs_stream* stream, const gs_grouping* grouping,
                        const gs_packed_text* strings, int32_t count, const uint64_t* sizes_before,
                        uint8_t* output) {
  return on_stream(stream, [&] {
    launch_columns(stream, count, grouping->rows * kThreadsPerString, write_text, *grouping,
                   strings, sizes_before, output);
  });
}
