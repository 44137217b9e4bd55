// The twins of Java's RowHash and SparkHash, which explain them.
#pragma once

#include "pack/columns.cuh"

namespace gpuscan::pack {

// Up to 8 bytes at any alignment, low byte first.
__device__ inline uint64_t load_bytes(const uint8_t* bytes, int count) {
  uint64_t word = 0;
  for (int i = 0; i < count; ++i) word |= uint64_t(bytes[i]) << 8 * i;
  return word;
}

namespace row_hash {

constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
constexpr uint64_t kNullWord = 0xC2B2AE3D27D4EB4F;

__device__ inline uint64_t mix(uint64_t word) {
  const uint64_t product = word * kGoldenRatio;
  return product ^ product >> 32;
}

__device__ inline uint64_t of_bytes(const uint8_t* bytes, int64_t length) {
  uint64_t hash = length;
  const int64_t whole = length & -8;
  for (int64_t i = 0; i < whole; i += 8) hash = mix(hash * 31 + load_bytes(bytes + i, 8));
  return mix(hash * 31 + load_bytes(bytes + whole, int(length & 7)));
}

__device__ inline uint64_t word_of(const gs_column& column, int64_t row) {
  if (!is_valid(column, row)) return kNullWord;
  if (column.type == GS_BYTES) return of_bytes(string_at(column, row), length_of(column, row));
  if (is_real(column)) return ordered(load_real(column, row));
  const Words bits = load_bits(column, row);
  return column.type == GS_INT128 ? bits.first ^ mix(bits.second) : bits.first;
}

__device__ inline uint64_t of_row(const gs_column* columns, int count, int64_t row) {
  uint64_t hash = kGoldenRatio;
  for (int i = 0; i < count; ++i) hash = mix(hash ^ word_of(columns[i], row));
  return mix(hash);
}

}  // namespace row_hash

namespace spark_hash {

constexpr uint32_t kSeed = 42;

__device__ inline uint32_t rotate(uint32_t word, int bits) {
  return word << bits | word >> (32 - bits);
}

__device__ inline uint32_t absorb(uint32_t hash, uint32_t word) {
  return rotate(hash ^ rotate(word * 0xcc9e2d51u, 15) * 0x1b873593u, 13) * 5 + 0xe6546b64u;
}

__device__ inline uint32_t finish(uint32_t hash, uint32_t length) {
  hash ^= length;
  hash = (hash ^ hash >> 16) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  return hash ^ hash >> 16;
}

__device__ inline uint32_t of_int(uint32_t value, uint32_t seed) {
  return finish(absorb(seed, value), 4);
}

__device__ inline uint32_t of_long(uint64_t value, uint32_t seed) {
  return finish(absorb(absorb(seed, uint32_t(value)), uint32_t(value >> 32)), 8);
}

__device__ inline uint32_t of_bytes(const uint8_t* bytes, int64_t length, uint32_t hash) {
  const int64_t whole = length & -4;
  for (int64_t i = 0; i < whole; i += 4) hash = absorb(hash, uint32_t(load_bytes(bytes + i, 4)));
  for (int64_t i = whole; i < length; ++i) hash = absorb(hash, int32_t(int8_t(bytes[i])));
  return finish(hash, uint32_t(length));
}

// Hashes a large decimal as Spark does: as the fewest bytes that hold it and its sign, high byte
// first.
__device__ inline uint32_t of_wide(Words value, uint32_t seed) {
  uint8_t bytes[16];
  for (int i = 0; i < 8; ++i) {
    bytes[7 - i] = uint8_t(value.second >> 8 * i);
    bytes[15 - i] = uint8_t(value.first >> 8 * i);
  }
  int first = 0;
  while (first < 15 && bytes[first] == (bytes[first + 1] < 0x80 ? 0 : 0xff)) ++first;
  return of_bytes(bytes + first, 16 - first, seed);
}

__device__ inline uint32_t of_value(const gs_column& column, int64_t row, uint32_t seed) {
  if (column.type == GS_BYTES) {
    return of_bytes(string_at(column, row), length_of(column, row), seed);
  }
  const Words bits = load_bits(column, row);
  switch (column.type) {
    case GS_INT128:
      return of_wide(bits, seed);
    case GS_INT64:
      return of_long(bits.first, seed);
    case GS_FLOAT64: {
      const double real = at<double>(column, row);
      return of_long(real == 0 ? 0 : ops::real_bits(real), seed);
    }
    case GS_FLOAT32: {
      const float real = at<float>(column, row);
      return of_int(real == 0 ? 0 : isnan(real) ? 0x7fc00000 : uint32_t(bits.first), seed);
    }
    default:
      return of_int(uint32_t(bits.first), seed);
  }
}

__device__ inline int32_t of_row(const gs_column* columns, int count, int64_t row) {
  uint32_t hash = kSeed;
  for (int i = 0; i < count; ++i) {
    if (is_valid(columns[i], row)) hash = of_value(columns[i], row, hash);
  }
  return int32_t(hash);
}

}  // namespace spark_hash
}  // namespace gpuscan::pack
