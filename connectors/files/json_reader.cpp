// The rows are objects: one after another, as in JSON Lines, or in one array.

#include <algorithm>

#include "connectors/files/json_syntax.h"
#include "connectors/files/record_reader.h"
#include "core/json/json_text.h"

namespace sluice::files {
namespace {

class JsonReader final : public RecordReader {
 public:
  JsonReader(const DataFile& file, const Options& options, Cancellation& cancellation)
      : RecordReader(file, options, cancellation) {
    if (!options.row.empty()) find_rows_member();
    in_array_ = accept('[');
    if (!options.row.empty() && !in_array_) throw error(quoted(options.row) + " is not an array");
  }

  bool next(std::uint64_t end) override {
    if (!find_object(end)) return false;
    clear_cells();
    if (const std::size_t bytes = split_json_object(input_.window(), scratch_, members_); bytes > 0) {
      for (const JsonMember& member : members_) cell_named(member.key) = member.value;
      take(bytes);
    } else {
      parse_object(take_value());
    }
    return true;
  }

  void skip_to(std::uint64_t offset) override {
    while (find_object(offset)) take_value();
  }

 private:
  void parse_object(std::string_view text) {
    try {
      validate_json(text, JsonEscapes::Decodable);
    } catch (const SqlError& cause) {
      throw error(cause.detail().empty() ? cause.what() : "invalid JSON: " + cause.detail(), cause.state());
    }
    JsonText(text).for_each_member(scratch_, [&](std::string_view key, JsonText value) {
      cell_named(key) = cell_of_json(value.bytes(), scratch_);
    });
  }

  std::string_view take(std::size_t bytes) {
    const std::string_view taken = input_.window().substr(0, bytes);
    for (std::size_t at = taken.find('\n'); at != std::string_view::npos; at = taken.find('\n', at + 1)) ++next_line_;
    input_.consume(taken.size());
    return taken;
  }

  // Passes white space first.
  bool at_end() {
    do {
      const std::string_view window = input_.window();
      const auto is_space = [](char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; };
      if (const std::size_t spaces = std::find_if_not(window.begin(), window.end(), is_space) - window.begin())
        take(spaces);
    } while (input_.window().empty() && input_.extend());
    line_ = next_line_;
    return input_.window().empty();
  }

  bool accept(char wanted) { return !at_end() && input_.window()[0] == wanted && !take(1).empty(); }

  std::string_view take_value() {
    at_end();
    std::size_t bytes = json_value_bytes(input_.window());
    while (bytes == std::string_view::npos && input_.extend()) bytes = json_value_bytes(input_.window());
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

  // Goes to the start of the next row, if that is before `end`.
  bool find_object(std::uint64_t end) {
    if (!finished_ && !after_comma_ && in_array_ && accept(']')) {
      finished_ = true;
      if (options_.row.empty() && !at_end()) throw error("text follows the array");
    }
    if (finished_ || (at_end() && !in_array_)) return false;
    if (in_array_ && after_object_ && !after_comma_) {
      if (!accept(',')) throw error(R"(expected "," or "]")");
      after_comma_ = true;
    }
    if (at_end()) throw error("the array is never closed");
    if (input_.offset() >= end) return false;
    if (input_.window()[0] != '{') throw error(why_no_object());
    after_object_ = true;
    after_comma_ = false;
    return true;
  }

  std::string why_no_object() const {
    if (after_comma_ && input_.window()[0] == ']') return "JSON allows no comma after an array's last element";
    return "a row must be a JSON object, not " + excerpt(input_.window());
  }

  std::vector<JsonMember> members_;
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
