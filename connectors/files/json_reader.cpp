// The rows are objects: one after another, as in JSON Lines, or in one array.

#include <algorithm>

#include "connectors/files/record_reader.h"
#include "core/json/json_text.h"

namespace sluice::files {
namespace {

// The length of the string, object or array that `text` starts with, or of what precedes the next punctuation.
// npos if `text` ends first.
std::size_t value_bytes(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (in_string) {
      i += byte == '\\' ? 1 : 0;
      in_string = byte != '"' && byte != '\n';
      if (!in_string && depth == 0) return i + 1;
    } else if (byte == '"') {
      in_string = true;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte == '}' || byte == ']' || (byte == ',' && depth == 0)) {
      if (depth <= 1) return i + depth;
      --depth;
    }
  }
  return std::string_view::npos;
}

class JsonReader final : public RecordReader {
 public:
  JsonReader(const DataFile& file, const Options& options, Cancellation& cancellation)
      : RecordReader(file, options, cancellation) {
    if (!options.row.empty()) find_rows_member();
    in_array_ = accept('[');
    if (!options.row.empty() && !in_array_) throw error(quoted(options.row) + " is not an array");
  }

  bool next(std::uint64_t end) override {
    const std::optional<std::string_view> text = next_object(end);
    if (!text) return false;
    clear_cells();
    try {
      validate_json(*text, JsonEscapes::Decodable);
    } catch (const SqlError& cause) {
      throw error(cause.detail().empty() ? cause.what() : "invalid JSON: " + cause.detail(), cause.state());
    }
    JsonText(*text).for_each_member(scratch_,
                                    [&](std::string_view key, JsonText value) { cell_named(key) = cell_of(value); });
    return true;
  }

  void skip_to(std::uint64_t offset) override {
    while (next_object(offset)) continue;
  }

 private:
  Cell cell_of(JsonText value) {
    switch (value.kind()) {
      case JsonKind::Null: return {};
      case JsonKind::String: return {value.string(scratch_), Cell::Kind::String};
      default: return {value.bytes(), is_container(value.kind()) ? Cell::Kind::Json : Cell::Kind::Literal};
    }
  }

  std::string_view take(std::size_t bytes) {
    const std::string_view taken = input_.window().substr(0, bytes);
    next_line_ += std::count(taken.begin(), taken.end(), '\n');
    input_.consume(taken.size());
    return taken;
  }

  // Passes white space first.
  bool at_end() {
    do {
      take(input_.window().find_first_not_of(" \t\r\n"));
    } while (input_.window().empty() && input_.extend());
    line_ = next_line_;
    return input_.window().empty();
  }

  bool accept(char wanted) { return !at_end() && input_.window()[0] == wanted && !take(1).empty(); }

  std::string_view take_value() {
    at_end();
    std::size_t bytes = value_bytes(input_.window());
    while (bytes == std::string_view::npos && input_.extend()) bytes = value_bytes(input_.window());
    if (bytes != std::string_view::npos) return take(bytes);
    throw error(input_.exhausted()
                    ? "a value is never closed"
                    : fmt::format("a value is longer than {} MB, or never closed", Input::kMaxRecordBytes >> 20U));
  }

  void find_rows_member() {
    std::string wanted;
    append_json_string(options_.row, wanted);
    for (bool more = accept('{'); more; more = accept(',')) {
      const bool found = take_value() == wanted;
      if (!accept(':')) break;
      if (found) return;
      take_value();
    }
    throw error("the document has no key " + wanted);
  }

  std::optional<std::string_view> next_object(std::uint64_t end) {
    if (!finished_ && !after_comma_ && in_array_ && accept(']')) {
      finished_ = true;
      if (options_.row.empty() && !at_end()) throw error("text follows the array");
    }
    if (finished_ || (at_end() && !in_array_)) return std::nullopt;
    if (in_array_ && after_object_ && !after_comma_) {
      if (!accept(',')) throw error(R"(expected "," or "]")");
      after_comma_ = true;
    }
    if (at_end()) throw error("the array is never closed");
    if (input_.offset() >= end) return std::nullopt;
    if (input_.window()[0] != '{') throw error("a row must be a JSON object");
    after_object_ = true;
    after_comma_ = false;
    return take_value();
  }

  std::uint64_t next_line_ = 1;
  bool in_array_ = false;
  bool after_object_ = false;
  bool after_comma_ = false;
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<RecordReader> open_json(const DataFile& file, const Options& options, Cancellation& cancellation) {
  return std::make_unique<JsonReader>(file, options, cancellation);
}

}  // namespace sluice::files
