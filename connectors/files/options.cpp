#include "connectors/files/options.h"

#include <absl/strings/numbers.h>

#include <limits>

#include "catalog/config_node.h"
#include "core/error.h"
#include "core/scalar_text.h"

namespace sluice::files {
namespace {

constexpr std::string_view kNames[] = {"delimiter", "header", "skip",        "null",   "encoding",         "row",
                                       "decimal",   "dates",  "sample_rows", "totals", "repeated_headers", "units"};

void apply(const std::string& name, const std::string& value, Options& options) {
  const auto require = [&](bool holds, std::string_view wanted) {
    if (!holds) throw SqlError(SqlState::ConfigFileError, "the option {} must be {}", quoted(name), wanted);
  };
  const auto keeps = [&] {
    require(value == "keep" || value == "skip", "keep or skip");
    return value == "keep";
  };
  std::size_t number = 0;
  if (name == "delimiter") {
    require(value == "tab" || (value.size() == 1 && value != "\""), "one character, or tab");
    options.delimiter = value == "tab" ? '\t' : value[0];
  } else if (name == "header") {
    options.header = parse_bool(value);
    require(options.header.has_value(), "yes or no");
  } else if (name == "skip") {
    require(absl::SimpleAtoi(value, &number), "a number of lines");
    options.skip = number;
  } else if (name == "sample_rows") {
    require(value == "all" || (absl::SimpleAtoi(value, &number) && number > 0), "a number of rows, or all");
    options.sample_rows = value == "all" ? std::numeric_limits<std::size_t>::max() : number;
  } else if (name == "decimal") {
    require(value == "point" || value == "comma", "point or comma");
    options.conventions.decimal = value == "point" ? DecimalMark::Point : DecimalMark::Comma;
  } else if (name == "dates") {
    require(value == "dmy" || value == "mdy", "dmy or mdy");
    options.conventions.day = value == "dmy" ? DayPlace::First : DayPlace::Second;
  } else if (name == "totals") {
    options.keeps_totals = keeps();
  } else if (name == "repeated_headers") {
    options.keeps_repeated_headers = keeps();
  } else if (name == "units") {
    options.keeps_units = keeps();
  } else if (name == "null") {
    options.null = value;
  } else if (name == "encoding" || name == "row") {
    (name == "row" ? options.row : options.encoding) = value;
  } else {
    throw SqlError(SqlState::ConfigFileError, "there is no option {}; the nearest is {}", quoted(name),
                   quoted(nearest_word(name, kNames)));
  }
}

}  // namespace

Options options_for(const std::string& table, const UrlOptions& given) {
  Options options;
  for (const auto& [key, value] : given) {
    if (key.find('.') == std::string::npos) apply(key, value, options);
  }
  Options of_other_tables;
  for (const auto& [key, value] : given) {
    const std::size_t dot = key.rfind('.');
    if (dot != std::string::npos)
      apply(key.substr(dot + 1), value, key.substr(0, dot) == table ? options : of_other_tables);
  }
  return options;
}

}  // namespace sluice::files
