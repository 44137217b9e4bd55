// Decompresses one Snappy stream with one warp.
//
// A stream is a chain of elements of a few bytes: literals, and copies of earlier output. To take
// them one at a time would wait for device memory at every copy. So the warp takes 32 at a time,
// and only the step from one element to the next is sequential.
#pragma once

#include "parquet/input.h"

namespace gpuscan::parquet {

// A batch's elements lie within so many bytes of the input.
constexpr int kWindowBytes = 256;

// Only a literal can be longer, and such a one is copied apart from any batch.
constexpr int kMaxElementOutput = 64;
constexpr uint32_t kFirstLongLiteral = 60;

// The shared memory of one warp.
struct Scratch {
  uint8_t cache[kCacheBytes];
  // For each byte of the window, what an element that began there would take and give.
  struct alignas(2) {
    uint8_t input;
    uint8_t output;
  } sizes[kWindowBytes];
  // Where each element of the batch begins, in the window and in the batch's output.
  struct alignas(4) {
    uint16_t input;
    uint16_t output;
  } starts[kLanes];
  // Each byte of the batch's output is known, and links to itself, or links to an earlier one.
  uint16_t links[kLanes * kMaxElementOutput];
  uint8_t known[kLanes * kMaxElementOutput];
};

struct Batch {
  int elements = 0;
  int input = 0;
  int output = 0;
};

GS_SHARED_CODE bool is_long_literal(uint32_t tag) {
  return (tag & 3) == 0 && tag >> 2 >= kFirstLongLiteral;
}

// It has no elements if the first is a long literal, or does not end within the window.
GS_SHARED_CODE Batch find_batch(const uint8_t* window, int size, Scratch& scratch) {
  each_lane([&](int lane) {
    for (int at = lane; at < size; at += kLanes) {
      const uint32_t tag = window[at], kind = tag & 3;
      const int output = kind == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1;
      const int input = 1 + (kind == 0 ? output : 1 << (kind - 1));
      const bool fits = !is_long_literal(tag) && at + input <= size;
      scratch.sizes[at] = {uint8_t(fits ? input : 0), uint8_t(output)};
    }
  });
  Batch batch;
  while (batch.elements < kLanes && batch.input < size) {
    const auto sizes = scratch.sizes[batch.input];
    if (sizes.input == 0) break;
    in_one_lane([&] {
      scratch.starts[batch.elements] = {uint16_t(batch.input), uint16_t(batch.output)};
    });
    batch = {batch.elements + 1, batch.input + sizes.input, batch.output + sizes.output};
  }
  wait_for_lanes();
  return batch;
}

// Fills in the links and known bytes of one element. `to` is where the batch's output goes, after
// `written` bytes. False if it copies from before the stream's start.
GS_SHARED_CODE bool link_element(const uint8_t* window, int index, const uint8_t* to, int written,
                                 Scratch& scratch) {
  const uint8_t* element = window + scratch.starts[index].input;
  const int start = scratch.starts[index].output;
  const auto sizes = scratch.sizes[scratch.starts[index].input];
  const int kind = element[0] & 3;
  const uint8_t* from = element + 1;
  int known = sizes.output;
  if (kind != 0) {
    const uint64_t distance =
        little_endian(element + 1, sizes.input - 1) | (kind == 1 ? element[0] >> 5 << 8 : 0);
    if (distance == 0 || distance > uint64_t(written + start)) return false;
    const int source = start - int(distance);
    from = to + source;
    known = source >= 0 ? 0 : lesser(known, -source);
    // A copy that overlaps its source repeats it. To link each repeat there keeps chains short.
    for (int i = known, link = source + known; i < sizes.output; ++i, ++link) {
      if (link == start && source >= 0) link = source;
      scratch.links[start + i] = uint16_t(link);
    }
  }
  // Several loads go before any store, so that the lane waits for memory only once.
  constexpr int kEach = 8;
  for (int first = 0; first < known; first += kEach) {
    uint8_t held[kEach];
    GS_UNROLL
    for (int i = 0; i < kEach; ++i) held[i] = first + i < known ? from[first + i] : 0;
    GS_UNROLL
    for (int i = 0; i < kEach; ++i) {
      if (first + i >= known) break;
      scratch.known[start + first + i] = held[i];
      scratch.links[start + first + i] = uint16_t(start + first + i);
    }
  }
  return true;
}

GS_SHARED_CODE bool write_batch(const uint8_t* window, Batch batch, uint8_t* to, int written,
                                Scratch& scratch) {
  const uint32_t unsound = lanes_where([&](int lane) {
    return lane < batch.elements && !link_element(window, lane, to, written, scratch);
  });
  if (unsound != 0) return false;
  wait_for_lanes();
  // Each round makes its bytes known, so that no chain of links is followed beyond one round.
  for (int first = 0; first < batch.output; first += kLanes) {
    each_lane([&](int lane) {
      const int at = first + lane;
      if (at >= batch.output) return;
      int origin = at;
      while (origin >= first && scratch.links[origin] != origin) origin = scratch.links[origin];
      to[at] = scratch.known[origin];
      if (origin != at) scratch.known[at] = scratch.known[origin];
    });
  }
  return true;
}

// Returns how many bytes it wrote, or 0 unless the next element is a sound long literal.
GS_SHARED_CODE int copy_long_literal(Input& input, uint8_t* to, int room) {
  uint32_t tag, last;
  if (!input.read(1, tag) || !is_long_literal(tag) ||
      !input.read(int((tag >> 2) - kFirstLongLiteral) + 1, last) ||
      last >= uint32_t(lesser(room, input.remaining()))) {
    return 0;
  }
  copy_together(to, input.uncached(), int(last) + 1);
  input.skip(last + 1);
  return int(last) + 1;
}

// False unless the input is sound, and gives exactly `size` bytes.
GS_SHARED_CODE bool decompress(const uint8_t* bytes, int count, uint8_t* to, int size,
                               Scratch& scratch) {
  Input input(bytes, count, scratch.cache);
  uint32_t declared;
  if (!input.read_varint(declared) || declared != uint32_t(size)) return false;
  int written = 0;
  while (input.remaining() > 0) {
    const int window_bytes = lesser(input.remaining(), int(kWindowBytes));
    const uint8_t* window = input.peek(window_bytes);
    const Batch batch = find_batch(window, window_bytes, scratch);
    if (batch.elements == 0) {
      const int length = copy_long_literal(input, to + written, size - written);
      if (length == 0) return false;
      written += length;
    } else {
      if (batch.output > size - written ||
          !write_batch(window, batch, to + written, written, scratch)) {
        return false;
      }
      input.skip(batch.input);
      written += batch.output;
    }
  }
  return written == size;
}

}  // namespace gpuscan::parquet
