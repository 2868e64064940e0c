#include "catalog/json_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"

namespace sluice {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxDepth = 32;

// By a part of the library's message, which itself quotes the text. The first that fits is taken.
constexpr std::pair<std::string_view, std::string_view> kCauses[] = {
    {"- unexpected end of input", "the text ends too early"},
    {"object key - unexpected '}'", "no comma may stand before }"},
    {"value - unexpected ']'", "no comma may stand before ]"},
    {"- invalid string: ill-formed UTF-8", "the file must be saved as UTF-8"},
    {"- invalid string: control character", R"(a string must end on its line; write \n and \t for breaks and tabs)"},
    {"- invalid string: missing closing quote", "a string is not closed"},
    {"- invalid string", R"(a backslash in a string is written \\)"},
    {"- invalid comment", "a comment is // to the end of the line, or /* to */"},
    {"- invalid literal",
     "keys and text take straight double quotes, true and false are in lower case, comments start with //, and spaces "
     "are plain ones"},
    {"number overflow", "a number is too large"},
    {"; expected '}'", "a comma or } is missing"},
    {"; expected ']'", "a comma or ] is missing"},
    {"; expected ':'", "a colon is missing"},
    {"; expected end of input", "there is more after the last }"},
};

std::string_view cause_of(std::string_view message) {
  for (const auto& [part, cause] : kCauses) {
    if (message.find(part) != std::string_view::npos) return cause;
  }
  return "a key or a value is missing or malformed";
}

// A pass of its own, since the library's parser takes quadratic time when it is given a callback.
class Checker final : public Json::json_sax_t {
 public:
  Checker(std::string_view text, std::string_view path) : text_(text), path_(path) {}

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    if (!keys_.back().insert(name).second) fail(fmt::format("key {} appears twice in one object", quoted(name)));
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view read = text_.substr(0, position - 1);
    const std::size_t line_start = read.rfind('\n') + 1;
    fail(fmt::format("invalid JSON at line {}, column {}: {}", std::ranges::count(read, '\n') + 1,
                     read.size() - line_start + 1, cause_of(error.what())));
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(Json::number_integer_t /*value*/) override { return true; }
  bool number_unsigned(Json::number_unsigned_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw SqlError(SqlState::ConfigFileError, "{}: {}", path_, problem);
  }

  bool open() {
    if (keys_.size() > kMaxDepth) fail(fmt::format("values are nested more than {} deep", kMaxDepth));
    keys_.emplace_back();
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  std::string_view text_;
  std::string_view path_;
  std::vector<std::set<std::string>> keys_;  // of each container that is open
};

}  // namespace

Json parse_json_file(const std::string& text, const std::string& path) {
  Checker checker(text, path);
  Json::sax_parse(text, &checker, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

}  // namespace sluice
