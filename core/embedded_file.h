#pragma once

#include <span>
#include <string_view>

namespace sluice {

// A file compiled into the binary by CMake's sluice_embed().
struct EmbeddedFile {
  std::string_view name;       // without folder and extension
  std::string_view extension;  // with its dot
  std::string_view text;
};

}  // namespace sluice
