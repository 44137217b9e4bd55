// Damages random pages, and decodes them under AddressSanitizer: fuzz_decoders SEED ROUNDS.
//
// A sound page must be taken. A damaged one may be refused or taken, but no decoder may leave the
// bytes that it was given. Every other part of the memory is poisoned while it works.
#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#include "gpuscan/parquet.h"

namespace {

using Bytes = std::vector<uint8_t>;

std::mt19937_64 generator;

int below(int64_t limit) { return int(generator() % limit); }

void put(Bytes& to, uint64_t value, int count) {
  for (int i = 0; i < count; ++i) to.push_back(uint8_t(value >> 8 * i));
}

void put_varint(Bytes& to, uint32_t value) {
  for (; value >= 128; value >>= 7) to.push_back(uint8_t(value | 128));
  to.push_back(uint8_t(value));
}

void append(Bytes& to, const Bytes& part) { to.insert(to.end(), part.begin(), part.end()); }

Bytes sized(const Bytes& part) {
  Bytes whole;
  put(whole, part.size(), 4);
  append(whole, part);
  return whole;
}

// Runs of `count` numbers below `limit`. Adds those that are not zero to `nonzero`.
Bytes runs(int count, int width, int limit, int& nonzero) {
  Bytes out;
  for (int done = 0; done < count;) {
    const bool packed = below(2);
    const int length = packed ? 8 * (1 + below(40)) : 1 + below(100);
    put_varint(out, packed ? length / 8 << 1 | 1 : length << 1);
    const int repeated = below(limit);
    Bytes bits(packed ? length / 8 * width : 0);
    if (!packed) put(bits, repeated, (width + 7) / 8);
    for (int i = 0; i < length; ++i) {
      const uint32_t number = packed ? below(limit) : repeated;
      for (int bit = 0; packed && bit < width; ++bit) {
        bits[(i * width + bit) / 8] |= (number >> bit & 1) << (i * width + bit) % 8;
      }
      nonzero += done++ < count && number != 0;
    }
    append(out, bits);
  }
  return out;
}

Bytes plain(const gs_chunk& chunk, int count) {
  Bytes out;
  for (int i = 0; i < (chunk.form == GS_BOOLEAN ? (count + 7) / 8 : count); ++i) {
    const int length = chunk.width > 0            ? int(chunk.width)
                       : chunk.form == GS_DECIMAL ? 1 + below(16)
                                                  : below(below(50) ? 20 : 700);
    if (chunk.width == 0) put(out, length, 4);
    for (int at = 0; at < length; ++at) out.push_back(below(4) ? 0 : uint8_t(below(256)));
  }
  return out;
}

// Uses every kind of element, and is in no hurry to be short.
Bytes snappy(const Bytes& body) {
  Bytes out;
  put_varint(out, body.size());
  for (int at = 0, size = int(body.size()); at < size;) {
    const int distance = at == 0 ? 0 : 1 + below(std::min(at, below(2) ? 8 : 2047));
    int length = 0;
    while (distance > 0 && length < 64 && at + length < size &&
           body[at + length] == body[at + length - distance]) {
      ++length;
    }
    if (length >= 4 && length <= 11 && below(2)) {
      put(out, 1 | (length - 4) << 2 | distance >> 8 << 5 | (distance & 255) << 8, 2);
    } else if (length > 0) {
      const int kind = 2 + below(2);
      put(out, kind | (length - 1) << 2, 1);
      put(out, distance, kind == 2 ? 2 : 4);
    } else {
      length = 1 + below(std::min(size - at, below(20) ? 8 : 1500));
      const int extra = length <= 60 ? 0 : 2 + below(3);
      put(out, (extra == 0 ? length - 1 : 59 + extra) << 2, 1);
      put(out, length - 1, extra);
      out.insert(out.end(), body.begin() + at, body.begin() + at + length);
    }
    at += length;
  }
  return out;
}

// One column of a dictionary and a page.
struct Trial {
  bool damages = below(8) != 0;
  Bytes bytes;
  std::vector<std::pair<int64_t, int64_t>> regions;
  std::vector<gs_page> pages;
  std::vector<Bytes> bodies;
  gs_chunk chunk = {};
  int rows = 1 + below(700);

  Bytes damaged(Bytes part) {
    for (int changes = damages && below(3) == 0 ? 1 + below(3) : 0; changes > 0; --changes) {
      if (part.empty()) break;
      const int at = below(below(2) ? part.size() : std::min<size_t>(part.size(), 12));
      const int kind = below(5);
      if (kind == 0) part.resize(at);
      if (kind == 1) part[at] ^= 1 << below(8);
      if (kind == 2) part[at] = uint8_t(below(256));
      if (kind == 3) std::memset(&part[at], 255, std::min<size_t>(part.size() - at, below(6)));
      if (kind == 4) part.erase(part.begin() + at);
    }
    return part;
  }

  // Each region has poison on both sides.
  int64_t store(const Bytes& part) {
    bytes.resize(bytes.size() / 8 * 8 + 4096);
    regions.emplace_back(bytes.size(), part.size());
    append(bytes, part);
    return regions.back().first;
  }

  void add_page(gs_page page, const Bytes& sound) {
    const Bytes body = damaged(sound);
    page.snappy = -1;
    page.body_bytes = body.size();
    if (below(2)) {
      const Bytes compressed = damaged(snappy(body));
      page.snappy = store(compressed);
      page.snappy_bytes = compressed.size();
    }
    page.body = store(page.snappy < 0 ? body : Bytes(body.size()));
    pages.push_back(page);
    bodies.push_back(body);
  }

  Trial() {
    const int64_t shapes[][3] = {
        {GS_BOOLEAN, 1, GS_INT8}, {GS_SIGNED, 4, GS_INT16},    {GS_SIGNED, 4, GS_INT32},
        {GS_SIGNED, 8, GS_INT64}, {GS_UNSIGNED, 8, GS_INT128}, {GS_MILLISECONDS, 8, GS_INT64},
        {GS_INT96, 12, GS_INT64}, {GS_DECIMAL, 0, GS_INT128},  {GS_DECIMAL, 16, GS_INT128},
        {GS_STRING, 0, GS_BYTES}, {GS_STRING, 5, GS_BYTES}};
    const int64_t* shape = shapes[below(std::size(shapes))];
    chunk = {shape[0], shape[1], below(2), {0, INT64_MIN}, {-1, INT64_MAX}, 0, 0, 0, {}};
    chunk.to.type = shape[2];

    gs_page page = {0, GS_PLAIN, rows, 0, 0, 0, 0, 0, -1, 0};
    if (below(2)) page.kind = chunk.form == GS_BOOLEAN ? GS_RUNS_OF_BOOLEANS : GS_INDICES;
    if (page.kind == GS_INDICES) {
      chunk.first_place = page.first_place = chunk.entries = 1 + below(below(2) ? 3 : 200);
      add_page({0, GS_DICTIONARY, chunk.entries, 0, 0, 0, 0, 0, -1, 0},
               plain(chunk, chunk.entries));
    }
    Bytes body;
    int values = chunk.optional ? 0 : rows;
    if (chunk.optional) {
      const Bytes levels = damaged(runs(rows, 1, 2, values));
      page.level_bytes = levels.size();
      if (below(2)) {
        page.levels = store(levels);
      } else {
        body = sized(levels);
      }
    }
    append(body, encoded(page.kind, values));
    add_page(page, body);
    bytes.resize(bytes.size() + 4096);
  }

  Bytes encoded(int64_t kind, int values) {
    int unused = 0;
    if (kind == GS_PLAIN) return plain(chunk, values);
    if (kind == GS_RUNS_OF_BOOLEANS) return sized(runs(values, 1, 2, unused));
    const int width = chunk.entries == 1 ? below(3) : 8 + below(25);
    Bytes out = {uint8_t(width)};
    append(out, runs(values, width, chunk.entries, unused));
    return out;
  }

  // Returns whether the rows were taken.
  bool decode() {
    const int widths[] = {1, 2, 4, 8, 16, 4, 8, 0};
    std::vector<uint32_t> places(chunk.entries + rows), scratch(places), validity((rows + 31) / 32);
    std::vector<int64_t> offsets(rows + 1), findings(3);
    Bytes numbers(rows * widths[chunk.to.type]);
    chunk.to = {chunk.to.type, numbers.data(), reinterpret_cast<uint8_t*>(validity.data()),
                offsets.data()};
    const gs_decoding call = {
        bytes.data(),   pages.data(), int64_t(pages.size()), &chunk, 1, places.data(),
        scratch.data(), rows,         findings.data()};
    ASAN_POISON_MEMORY_REGION(bytes.data(), bytes.size());
    for (auto [at, size] : regions) ASAN_UNPOISON_MEMORY_REGION(bytes.data() + at, size);
    gs_locate_values(nullptr, &call);
    if (findings[0] == 0) gs_decode_values(nullptr, &call, &chunk, nullptr);
    if (findings[0] == 0 && chunk.form == GS_STRING) {
      Bytes text(findings[2]);
      chunk.to.data = text.data();
      gs_decode_text(nullptr, &call, &chunk);
    }
    ASAN_UNPOISON_MEMORY_REGION(bytes.data(), bytes.size());
    return findings[0] == 0;
  }

  bool has_its_bodies() const {
    for (size_t i = 0; i < pages.size(); ++i) {
      if (!std::equal(bodies[i].begin(), bodies[i].end(), bytes.begin() + pages[i].body))
        return false;
    }
    return true;
  }
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return std::fputs("Usage: fuzz_decoders SEED ROUNDS\n", stderr), 2;
  generator.seed(std::strtoull(arguments[1], nullptr, 10));
  const long rounds = std::atol(arguments[2]);
  long refused = 0;
  for (long round = 0; round < rounds; ++round) {
    Trial trial;
    const bool taken = trial.decode();
    if (!trial.damages && !(taken && trial.has_its_bodies())) {
      return std::printf("Round %ld misread sound pages.\n", round), 1;
    }
    refused += !taken;
  }
  std::printf("%ld of %ld columns were refused.\n", refused, rounds);
  return refused > 0 ? 0 : 1;
}
