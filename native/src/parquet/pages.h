// Finds the place of each value of one page, with one warp.
//
// A place is an offset in the bytes, where the value or its length lies. It may instead be kNull,
// or kEntry plus an index in the dictionary. The place of a boolean is its value.
#pragma once

#include "gpuscan/parquet.h"
#include "parquet/runs.h"
#include "parquet/snappy.h"

namespace gpuscan::parquet {

constexpr uint32_t kNull = 0xffffffff;
constexpr uint32_t kEntry = 0x80000000;

// Each of the functions below returns false if the page is not sound.

template <typename PlaceOf>
GS_SHARED_CODE bool place_each(int count, uint32_t* places, PlaceOf place_of) {
  each_lane([&](int lane) {
    for (int i = lane; i < count; i += kLanes) places[i] = place_of(i);
  });
  return true;
}

// `origin` is the offset of the input's first byte.
GS_SHARED_CODE bool place_strings(Input input, uint32_t origin, int count, uint32_t* places) {
  for (int i = 0; i < count; ++i) {
    const uint32_t place = origin + input.position();
    uint32_t length;
    if (!input.read(4, length) || !input.skip(length)) return false;
    in_one_lane([&] { places[i] = place; });
  }
  return true;
}

GS_SHARED_CODE bool place_plain(const gs_chunk& chunk, Input input, uint32_t origin, int count,
                                uint32_t* places) {
  if (chunk.form == GS_BOOLEAN) {
    const uint8_t* bits = input.uncached();
    return input.skip((count + 7) / 8) &&
           place_each(count, places, [&](int i) { return uint32_t(bits[i / 8] >> i % 8 & 1); });
  }
  if (chunk.width == 0) return place_strings(input, origin, count, places);
  const uint32_t first = origin + input.position();
  const uint32_t width = uint32_t(chunk.width);
  return input.skip(count * chunk.width) &&
         place_each(count, places, [&](int i) { return first + i * width; });
}

// The places are the numbers of the runs, which must be below `limit`, plus `mark`.
GS_SHARED_CODE bool place_runs(Input input, int width, int64_t limit, uint32_t mark, int count,
                               uint32_t* places) {
  return read_runs(input, width, count, [&](const Group& group) {
    return 0 == lanes_where([&](int lane) {
             if (lane >= group.count) return false;
             const uint32_t number = group.of(lane);
             places[group.first + lane] = number | mark;
             return number >= limit;
           });
  });
}

// Takes the part of an input that has its length before it.
GS_SHARED_CODE bool take_sized(Input& input, uint8_t* cache, Input& part) {
  if (input.remaining() < 4) return false;
  const uint8_t* start = input.uncached();
  const int64_t length = int64_t(little_endian(start, 4));
  if (!input.skip(4 + length)) return false;
  part = Input(start + 4, int(length), cache);
  return true;
}

// For the values that are not NULL, which are all that a body holds.
GS_SHARED_CODE bool place_values(const gs_page& page, const gs_chunk& chunk, Input body,
                                 uint8_t* cache, int count, uint32_t* places) {
  if (page.kind == GS_INDICES) {
    uint32_t width;
    if (!body.read(1, width)) return count == 0;
    return width <= 32 && place_runs(body, int(width), chunk.entries, kEntry, count, places);
  }
  if (page.kind == GS_RUNS_OF_BOOLEANS) {
    Input runs = body;
    return take_sized(body, cache, runs) && place_runs(runs, 1, 2, 0, count, places);
  }
  return place_plain(chunk, body, uint32_t(page.body), count, places);
}

GS_SHARED_CODE uint32_t present_in(const Group& levels) {
  return lanes_where([&](int lane) { return lane < levels.count && levels.of(lane) != 0; });
}

// Moves the places of the values to their rows, and marks the other rows as NULL.
GS_SHARED_CODE bool spread(Input levels, int rows, const uint32_t* of_values, uint32_t* of_rows) {
  int before = 0;
  wait_for_lanes();
  return read_runs(levels, 1, rows, [&](const Group& group) {
    const uint32_t present = present_in(group);
    each_lane([&](int lane) {
      if (lane >= group.count) return;
      const int value = before + count_lanes(present & ((uint32_t(1) << lane) - 1));
      of_rows[group.first + lane] = present >> lane & 1 ? of_values[value] : kNull;
    });
    before += count_lanes(present);
    return true;
  });
}

GS_SHARED_CODE bool locate_page(const gs_decoding& call, const gs_page& page, Scratch& scratch) {
  const gs_chunk& chunk = call.chunks[page.chunk];
  if (page.snappy >= 0 && !decompress(call.bytes + page.snappy, int(page.snappy_bytes),
                                      call.bytes + page.body, int(page.body_bytes), scratch)) {
    return false;
  }
  uint8_t* cache = scratch.cache;
  Input body(call.bytes + page.body, int(page.body_bytes), cache);
  uint32_t* places = call.places + page.first_place;
  const int rows = int(page.values);
  if (page.kind == GS_DICTIONARY || !chunk.optional) {
    return place_values(page, chunk, body, cache, rows, places);
  }

  Input levels = body;
  if (page.levels >= 0) {
    levels = Input(call.bytes + page.levels, int(page.level_bytes), cache);
  } else if (!take_sized(body, cache, levels)) {
    return false;
  }
  // Every reader takes a copy of its Input, which starts with nothing in the cache.
  int values = 0;
  const bool sound = read_runs(levels, 1, rows, [&](const Group& group) {
    values += count_lanes(present_in(group));
    return true;
  });
  if (!sound) return false;
  if (values == rows) return place_values(page, chunk, body, cache, rows, places);
  uint32_t* of_values = call.scratch + page.first_place;
  return place_values(page, chunk, body, cache, values, of_values) &&
         spread(levels, rows, of_values, places);
}

}  // namespace gpuscan::parquet
