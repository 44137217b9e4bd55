// Turns the value of one row, whose page has been located, into that of a column.
#pragma once

#include "parquet/pages.h"

namespace gpuscan::parquet {

using int128 = __int128;

constexpr int64_t kJulianDayOf1970 = 2440588;
constexpr int64_t kMicrosecondsPerDay = 86400000000;

GS_SHARED_CODE int64_t& refusal(const gs_decoding& call) { return call.findings[0]; }

GS_SHARED_CODE int64_t& has_nulls(const gs_decoding& call, int64_t chunk) {
  return call.findings[1 + 2 * chunk];
}

GS_SHARED_CODE int64_t& text_bytes(const gs_decoding& call, int64_t chunk) {
  return call.findings[2 + 2 * chunk];
}

// Never that of a dictionary's index.
GS_SHARED_CODE uint32_t place_of(const gs_decoding& call, const gs_chunk& chunk, int64_t row) {
  const uint32_t place = call.places[chunk.first_place + row];
  return place != kNull && place >= kEntry ? call.places[chunk.first_entry + (place - kEntry)]
                                           : place;
}

struct Stored {
  const uint8_t* bytes;
  int length;
};

GS_SHARED_CODE Stored stored_at(const gs_decoding& call, const gs_chunk& chunk, uint32_t place) {
  const uint8_t* start = call.bytes + place;
  return chunk.width > 0 ? Stored{start, int(chunk.width)}
                         : Stored{start + 4, int(little_endian(start, 4))};
}

GS_SHARED_CODE int128 joined(const int64_t (&words)[2]) {
  return int128(words[1]) * (int128(1) << 64) + uint64_t(words[0]);
}

// False if the value cannot be taken.
GS_SHARED_CODE bool read_number(const gs_chunk& chunk, Stored value, int128& number) {
  if (chunk.form == GS_DECIMAL) {
    if (value.length < 1 || value.length > 16) return false;
    number = int8_t(value.bytes[0]);
    for (int i = 1; i < value.length; ++i) number = number * 256 + value.bytes[i];
  } else if (chunk.form == GS_INT96) {
    const int64_t day = int32_t(little_endian(value.bytes + 8, 4)) - kJulianDayOf1970;
    number = int128(day) * kMicrosecondsPerDay + int64_t(little_endian(value.bytes, 8)) / 1000;
  } else {
    const uint64_t bits =
        value.length == 4 ? little_endian(value.bytes, 4) : little_endian(value.bytes, 8);
    const int64_t with_sign = value.length == 4 ? int32_t(bits) : int64_t(bits);
    number = chunk.form == GS_UNSIGNED ? int128(bits) : int128(with_sign);
    if (chunk.form == GS_MILLISECONDS) number *= 1000;
  }
  return number >= joined(chunk.lowest) && number <= joined(chunk.highest);
}

GS_SHARED_CODE void store_number(const gs_column& to, int64_t row, int128 number) {
  switch (to.type) {
    case GS_INT8:
      static_cast<int8_t*>(to.data)[row] = int8_t(number);
      break;
    case GS_INT16:
      static_cast<int16_t*>(to.data)[row] = int16_t(number);
      break;
    case GS_INT32:
    case GS_FLOAT32:
      static_cast<int32_t*>(to.data)[row] = int32_t(number);
      break;
    case GS_INT128:
      static_cast<int64_t*>(to.data)[2 * row] = int64_t(number);
      static_cast<int64_t*>(to.data)[2 * row + 1] = int64_t(number >> 64);
      break;
    default:
      static_cast<int64_t*>(to.data)[row] = int64_t(number);
  }
}

// Returns whether the row has a value. A NULL becomes zero. A string's length goes where its end
// will be once the lengths have been added up.
GS_SHARED_CODE bool decode_row(const gs_decoding& call, const gs_chunk& chunk, int64_t row) {
  const uint32_t place = place_of(call, chunk, row);
  if (chunk.form == GS_STRING) {
    chunk.to.offsets[row + 1] = place == kNull ? 0 : stored_at(call, chunk, place).length;
    return place != kNull;
  }
  int128 number = 0;
  if (place != kNull && chunk.form == GS_BOOLEAN) {
    number = place;
  } else if (place != kNull && !read_number(chunk, stored_at(call, chunk, place), number)) {
    refusal(call) = 1;
  }
  store_number(chunk.to, row, number);
  return place != kNull;
}

// Decodes 32 rows from a multiple of 32, with one warp.
GS_SHARED_CODE void decode_rows(const gs_decoding& call, int64_t index, int64_t first) {
  const gs_chunk& chunk = call.chunks[index];
  const uint32_t nulls = lanes_where(
      [&](int lane) { return first + lane < call.rows && !decode_row(call, chunk, first + lane); });
  in_one_lane([&] {
    if (!chunk.optional) return;
    reinterpret_cast<uint32_t*>(chunk.to.validity)[first / kLanes] = ~nulls;
    if (nulls != 0) has_nulls(call, index) = 1;
  });
}

// Copies every `step`-th byte of a row's string, from the `first`.
GS_SHARED_CODE void copy_text(const gs_decoding& call, const gs_chunk& chunk, int64_t row,
                              int first, int step) {
  const uint32_t place = place_of(call, chunk, row);
  if (place == kNull) return;
  const Stored text = stored_at(call, chunk, place);
  uint8_t* to = static_cast<uint8_t*>(chunk.to.data) + chunk.to.offsets[row];
  for (int i = first; i < text.length; i += step) to[i] = text.bytes[i];
}

}  // namespace gpuscan::parquet
