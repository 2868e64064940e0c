#pragma once

#include <string_view>

namespace sluice::xml {

// Readies libxml2 for threads, and keeps it from loading anything that a document names. Call it before any other use.
void initialise();

inline std::string_view text_of(const unsigned char* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

}  // namespace sluice::xml
