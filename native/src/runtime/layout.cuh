// Describes a struct that crosses JNA, so that Java can check its own Struct field by field.
//
//   GS_LAYOUT(gs_side, GS_FIELD(positions), GS_FIELD(offset))
//
// exports `const char* gs_side_layout()`, which gives "16 positions:0:8 offset:8:8": the size of
// the struct, and then each field's name, offset and size, in bytes. It needs no device. Write it
// once for each struct, outside any namespace, in any source file.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>

#include "gpuscan/runtime.h"

namespace gpuscan {

struct FieldLayout {
  const char* name;
  size_t offset;
  size_t bytes;
};

inline std::string describe_layout(size_t bytes, std::initializer_list<FieldLayout> fields) {
  std::string text = std::to_string(bytes);
  for (const FieldLayout& field : fields) {
    text += std::string(" ") + field.name + ":" + std::to_string(field.offset) + ":" +
            std::to_string(field.bytes);
  }
  return text;
}

}  // namespace gpuscan

#define GS_FIELD(name) \
  gpuscan::FieldLayout { #name, offsetof(Described, name), sizeof(Described::name) }

#define GS_LAYOUT(type, ...)                                                               \
  GS_API const char* type##_layout() {                                                     \
    using Described = type;                                                                \
    static const std::string text = gpuscan::describe_layout(sizeof(type), {__VA_ARGS__}); \
    return text.c_str();                                                                   \
  }
