#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "connectors/files/options.h"
#include "core/memory.h"

// RFC 4180, with any delimiter. A quote is special only at the start of a field, after any spaces.

namespace sluice::files {

struct Dialect {
  char delimiter = ',';
  char newline = '\n';  // a '\r' before it belongs to it
};

struct RecordExtent {
  std::size_t bytes;  // without the newline
  bool has_quotes;
  bool open_quote;  // the text ends inside quotes
};

// The record that `text` starts with. It is all of `text` if no newline ends it.
RecordExtent find_record(std::string_view text, Dialect dialect);

struct RawField {
  std::string_view text;
  bool quoted = false;
};

// False if something other than spaces follows a closing quote.
bool split_record(std::string_view record, char delimiter, Arena& arena, std::vector<RawField>& fields);

struct Layout {
  Dialect dialect;
  std::size_t title_bytes = 0;  // before the header
};

// From the start of a file, which is all of it if `is_whole`.
Layout find_layout(std::string_view start, bool is_whole, const Options& options);

}  // namespace sluice::files
