#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "connectors/files/record_reader.h"

namespace sluice::files {

// The length of the string, object or array that `text` starts with, or of what precedes the next punctuation.
// npos if `text` ends first. The value need not be valid.
std::size_t json_value_bytes(std::string_view text);

struct JsonMember {
  std::string_view key;
  Cell value;
};

// Checks and splits the object that `text` starts with in one pass, and returns its length. That is 0 for one that is
// invalid or cut short, and for one with an escape in a key, which are left to the general parser.
std::size_t split_json_object(std::string_view text, Arena& arena, std::vector<JsonMember>& members);

// Of a valid value.
Cell cell_of_json(std::string_view value, Arena& arena);

}  // namespace sluice::files
