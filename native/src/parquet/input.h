// Reads untrusted bytes in order, and never past their end.
#pragma once

#include "parquet/warp.h"

namespace gpuscan::parquet {

constexpr int kCacheBytes = 1024;

GS_SHARED_CODE uint64_t little_endian(const uint8_t* bytes, int count) {
  uint64_t value = 0;
  for (int i = 0; i < count; ++i) value |= uint64_t(bytes[i]) << 8 * i;
  return value;
}

// Each byte of a stream says where the next lies, so a warp would wait for device memory at every
// step. It reads from a cache in shared memory instead, which all its lanes fill together.
class Input {
 public:
  // Only one Input at a time may use a cache, which has kCacheBytes.
  GS_SHARED_CODE Input(const uint8_t* bytes, int size, uint8_t* cache)
      : bytes_(bytes), size_(size), cache_(cache) {}

  GS_SHARED_CODE int position() const { return at_; }
  GS_SHARED_CODE int remaining() const { return size_ - at_; }
  GS_SHARED_CODE const uint8_t* uncached() const { return bytes_ + at_; }

  GS_SHARED_CODE bool skip(int64_t count) {
    if (count > remaining()) return false;
    at_ += int(count);
    return true;
  }

  // The next bytes, good until the next call. They must remain, and fit the cache.
  GS_SHARED_CODE const uint8_t* peek(int count) {
    if (at_ + count > cached_to_) {
      wait_for_lanes();
      cached_from_ = at_;
      cached_to_ = at_ + lesser(remaining(), int(kCacheBytes));
      copy_together(cache_, bytes_ + at_, cached_to_ - at_);
    }
    return cache_ + (at_ - cached_from_);
  }

  // A little-endian number of up to 4 bytes.
  GS_SHARED_CODE bool read(int count, uint32_t& value) {
    if (count > remaining()) return false;
    value = uint32_t(little_endian(peek(count), count));
    at_ += count;
    return true;
  }

  // A number of 7 bits to the byte, which must be below 2^31.
  GS_SHARED_CODE bool read_varint(uint32_t& value) {
    value = 0;
    for (int shift = 0; shift <= 28; shift += 7) {
      uint32_t byte;
      if (!read(1, byte) || (shift == 28 && byte > 7)) return false;
      value |= (byte & 127) << shift;
      if (byte < 128) break;
    }
    return true;
  }

 private:
  const uint8_t* bytes_;
  int size_;
  uint8_t* cache_;
  int at_ = 0;
  int cached_from_ = 0;
  int cached_to_ = 0;
};

}  // namespace gpuscan::parquet
