#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "connectors/files/spellings.h"

namespace sluice::files {

// How one table's files are read. What is not given is found from the files.
struct Options {
  std::optional<char> delimiter;
  std::optional<bool> header;
  std::optional<std::size_t> skip;  // lines before the header
  std::optional<bool> keeps_totals;
  std::optional<bool> keeps_repeated_headers;
  std::optional<bool> keeps_units;
  std::optional<std::string> null;
  std::string encoding;
  std::string row;  // the XML element, or the key of the JSON array, that holds the rows
  Conventions conventions;
  std::size_t sample_rows = 50'000;
};

using UrlOptions = std::map<std::string, std::string>;

// An option is `name`, for every table, or `table.name`. Throws F0000 if any is unknown or has a bad value.
Options options_for(const std::string& table, const UrlOptions& given);

}  // namespace sluice::files
