// Reads Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indices.
#pragma once

#include "parquet/input.h"

namespace gpuscan::parquet {

// Up to 32 numbers of one run: one for each lane below `count`.
struct Group {
  int first;
  int count;
  const uint8_t* packed;  // null if they are all `repeated`
  int width;
  uint32_t repeated;

  GS_SHARED_CODE uint32_t of(int lane) const {
    if (packed == nullptr) return repeated;
    const int bit = lane * width;
    const uint64_t bits = little_endian(packed + bit / 8, (bit % 8 + width + 7) / 8);
    return uint32_t(bits >> bit % 8 & ((uint64_t(1) << width) - 1));
  }
};

// Visits the first `count` numbers, of 0 to 32 bits each. False if the runs are not sound, or if a
// visit returns false. A packed run must be whole even if less of it is wanted, as Spark demands.
template <typename Visit>
GS_SHARED_CODE bool read_runs(Input input, int width, int count, Visit visit) {
  for (int done = 0; done < count;) {
    // Numbers of no bits need no runs.
    uint32_t header = uint32_t(count) << 1;
    if (width > 0 && (!input.read_varint(header) || header < 2)) return false;
    const bool is_packed = header & 1;
    const int64_t length = int64_t(header >> 1) * (is_packed ? 8 : 1);
    uint32_t repeated = 0;
    if (is_packed ? length / 8 * width > input.remaining()
                  : !input.read((width + 7) / 8, repeated) || uint64_t(repeated) >> width != 0) {
      return false;
    }
    const int end = done + int(lesser<int64_t>(length, count - done));
    while (done < end) {
      const int taken = lesser(int(kLanes), end - done);
      const int bytes = is_packed ? (taken * width + 7) / 8 : 0;
      if (!visit(Group{done, taken, is_packed ? input.peek(bytes) : nullptr, width, repeated})) {
        return false;
      }
      input.skip(bytes);
      done += taken;
    }
  }
  return true;
}

}  // namespace gpuscan::parquet
