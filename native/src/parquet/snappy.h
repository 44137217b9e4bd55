// Decompresses one Snappy stream with one warp. The lanes share the bytes of each element.
#pragma once

#include "parquet/input.h"

namespace gpuscan::parquet {

// These return how many bytes they wrote, or 0 for an element that is not sound.

GS_SHARED_CODE int copy_literal(Input& input, uint32_t tag, uint8_t* to, int room) {
  uint32_t last = tag >> 2;
  if (last >= 60 && !input.read(int(last) - 59, last)) return 0;
  if (last >= uint32_t(lesser(room, input.remaining()))) return 0;
  const int length = int(last) + 1;
  if (length <= 2 * kLanes) {
    const uint8_t* from = input.peek(length);
    each_lane([&](int lane) {
      for (int i = lane; i < length; i += kLanes) to[i] = from[i];
    });
  } else {
    copy_together(to, input.uncached(), length);
  }
  input.skip(length);
  return length;
}

GS_SHARED_CODE int copy_earlier(Input& input, uint32_t tag, uint8_t* to, int written, int room) {
  const bool is_short = (tag & 3) == 1;
  const int length = is_short ? int(tag >> 2 & 7) + 4 : int(tag >> 2) + 1;
  uint32_t distance;
  if (!input.read(1 << ((tag & 3) - 1), distance)) return 0;
  if (is_short) distance |= tag >> 5 << 8;
  if (distance == 0 || distance > uint32_t(written) || length > room) return 0;
  const int period = int(distance);
  const uint8_t* from = to - period;
  // A copy that overlaps its source repeats it, so it reads only bytes from before this element.
  each_lane([&](int lane) {
    for (int i = lane; i < length; i += kLanes) to[i] = from[i < period ? i : i % period];
  });
  return length;
}

// False unless the input is sound, and gives exactly `size` bytes.
GS_SHARED_CODE bool decompress(Input input, uint8_t* to, int size) {
  uint32_t declared;
  if (!input.read_varint(declared) || declared != uint32_t(size)) return false;
  int written = 0;
  for (uint32_t tag; input.read(1, tag);) {
    const int length = (tag & 3) == 0
                           ? copy_literal(input, tag, to + written, size - written)
                           : copy_earlier(input, tag, to + written, written, size - written);
    if (length == 0) return false;
    written += length;
  }
  return written == size;
}

}  // namespace gpuscan::parquet
