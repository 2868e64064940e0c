#include "catalog/config_node.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <numeric>
#include <system_error>
#include <utility>

#include "catalog/json_file.h"
#include "catalog/source_url.h"
#include "catalog/text_file.h"

namespace sluice {

using Json = nlohmann::json;

struct ConfigNode::Document {
  std::string path;
  Json root;
};

namespace {

constexpr std::size_t kMaxCount = 1'000'000;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t at = 1; at < costs.size(); ++at) {
      const std::size_t replaced = diagonal + (absl::ascii_tolower(letter) == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(costs[at], std::min({replaced, costs[at] + 1, costs[at - 1] + 1}));
    }
  }
  return costs.back();
}

// How unlike a candidate a word is. One that is cut short or runs on counts as two slips.
std::size_t unlikeness(std::string_view word, std::string_view candidate) {
  constexpr std::size_t kShortestStem = 4;
  const bool shares_stem = std::min(word.size(), candidate.size()) >= kShortestStem &&
                           (candidate.starts_with(word) || word.starts_with(candidate));
  const std::size_t distance = edit_distance(word, candidate);
  return shares_stem ? std::min<std::size_t>(distance, 2) : distance;
}

bool is_password_place(std::string_view before, std::string_view after) {
  const std::size_t authority = before.find("://");
  if (authority == std::string_view::npos) return false;
  return before.ends_with("password=") || (before.find(':', authority + 1) != std::string_view::npos &&
                                           before.find('@') == std::string_view::npos && after.starts_with('@'));
}

}  // namespace

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  const auto nearest = std::min_element(candidates.begin(), candidates.end(), [&](auto left, auto right) {
    return unlikeness(word, left) < unlikeness(word, right);
  });
  return nearest == candidates.end() ? std::string_view() : *nearest;
}

ConfigNode::ConfigNode(std::shared_ptr<const Document> document, const Json& value, std::string key, std::string place)
    : document_(std::move(document)), value_(&value), key_(std::move(key)), place_(std::move(place)) {}

ConfigNode ConfigNode::load(const std::string& path) { return from_text(read_text_file(path), path); }

ConfigNode ConfigNode::from_text(const std::string& text, const std::string& path) {
  Json root = parse_json_file(text, path);
  auto document =
      std::make_shared<const Document>(Document{std::filesystem::absolute(path).lexically_normal(), std::move(root)});
  return {document, document->root, "", ""};
}

const std::string& ConfigNode::file() const { return document_->path; }

std::string ConfigNode::folder() const { return std::filesystem::path(file()).parent_path(); }

SqlError ConfigNode::error(std::string_view problem) const {
  return {SqlState::ConfigFileError, "{}: {}{}{}", file(), place_, place_.empty() ? "" : ": ", problem};
}

void ConfigNode::reject_for(std::string_view problem) const {
  if (!problem.empty()) throw error(problem);
}

bool ConfigNode::is_array() const { return value_->is_array(); }

bool ConfigNode::is_object() const { return value_->is_object(); }

const Json& ConfigNode::object() const {
  if (!value_->is_object()) throw error("must be an object");
  return *value_;
}

ConfigNode ConfigNode::member(const std::string& key, const Json& value) const {
  return {document_, value, key, place_.empty() ? key : place_ + "." + key};
}

void ConfigNode::allow_keys(std::initializer_list<std::string_view> keys) const {
  for (const ConfigNode& node : members()) {
    if (std::find(keys.begin(), keys.end(), node.key()) != keys.end()) continue;
    const std::string_view nearest = nearest_word(node.key(), keys);
    std::string problem =
        fmt::format("unknown key {}; the nearest valid key is {}", quoted(node.key()), quoted(nearest));
    if (unlikeness(node.key(), nearest) > node.key().size() / 3) {
      problem += fmt::format(", among: {}", fmt::join(keys, ", "));
    }
    throw node.error(problem);
  }
}

std::optional<ConfigNode> ConfigNode::find(std::string_view key) const {
  const auto found = object().find(key);
  return found == value_->end() ? std::nullopt : std::optional(member(found.key(), *found));
}

ConfigNode ConfigNode::at(std::string_view key) const {
  if (auto found = find(key)) return *found;
  throw error(fmt::format("key {} is required", quoted(key)));
}

std::vector<ConfigNode> ConfigNode::members() const {
  std::vector<ConfigNode> nodes;
  for (const auto& item : object().items()) nodes.push_back(member(item.key(), item.value()));
  return nodes;
}

std::vector<ConfigNode> ConfigNode::elements() const {
  if (!is_array()) throw error("must be an array");
  std::vector<ConfigNode> nodes;
  for (const Json& value : *value_)
    nodes.push_back({document_, value, "", fmt::format("{}[{}]", place_, nodes.size())});
  return nodes;
}

std::vector<ConfigNode> ConfigNode::members_of(std::string_view key) const {
  const auto node = find(key);
  return node ? node->members() : std::vector<ConfigNode>();
}

std::vector<ConfigNode> ConfigNode::elements_of(std::string_view key) const {
  const auto node = find(key);
  return node ? node->elements() : std::vector<ConfigNode>();
}

std::string ConfigNode::expanded(bool is_url) const {
  if (!value_->is_string()) throw error("must be a string");
  std::string_view rest = value_->get_ref<const std::string&>();
  if (rest.find('\0') != std::string_view::npos) throw error("must not hold a zero byte");
  std::string result;
  for (std::size_t start = rest.find("${"); start != std::string_view::npos; start = rest.find("${")) {
    const bool escaped = start > 0 && rest[start - 1] == '$';
    result += rest.substr(0, start);
    rest.remove_prefix(start + 2);
    if (escaped) {
      result += '{';
      continue;
    }
    const std::string name(rest.substr(0, rest.find('}')));
    const auto fits_name = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
    if (name.size() == rest.size() || !std::all_of(name.begin(), name.end(), fits_name)) {
      throw error("${ must be followed by a variable's name and }; write $${ for the characters themselves");
    }
    rest.remove_prefix(name.size() + 1);
    const char* value = secure_getenv(name.c_str());
    if (value == nullptr) throw error(fmt::format("environment variable {} is not set", name));
    result += is_url && is_password_place(result, rest) ? percent_encoded(value) : value;
  }
  return result.append(rest);
}

std::string ConfigNode::text() const { return expanded(/*is_url=*/false); }

std::string ConfigNode::url() const { return expanded(/*is_url=*/true); }

std::string ConfigNode::scalar_text() const {
  if (value_->is_number() || value_->is_boolean()) return value_->dump();
  if (!value_->is_string()) throw error("must be a string, a number or a boolean");
  return text();
}

std::string ConfigNode::path() const {
  const std::string given = text();
  if (given.empty()) throw error("must not be empty");
  return (std::filesystem::path(folder()) / given).lexically_normal();
}

bool ConfigNode::flag() const {
  if (!value_->is_boolean()) throw error("must be true or false");
  return value_->get<bool>();
}

std::size_t ConfigNode::integer(std::size_t least, std::size_t most) const {
  const auto number = quantity({{"", 1}});
  if (!number || *number < least || *number > most) {
    throw error(fmt::format("must be a whole number from {} to {}", least, most));
  }
  return *number;
}

std::size_t ConfigNode::limit(std::size_t least) const { return integer(least, kMaxCount); }

std::uint16_t ConfigNode::port() const {
  return static_cast<std::uint16_t>(integer(0, std::numeric_limits<std::uint16_t>::max()));
}

double ConfigNode::count() const {
  if (!value_->is_number() || value_->get<double>() < 0) throw error("must be a number that is not negative");
  return value_->get<double>();
}

std::optional<std::uint64_t> ConfigNode::quantity(std::initializer_list<Unit> units) const {
  if (!value_->is_primitive() || value_->is_null()) return std::nullopt;
  const std::string written = scalar_text();
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (failure != std::errc()) return std::nullopt;
  const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(end));
  if (number == 0 && name.empty()) return 0;
  for (const Unit& unit : units) {
    if (unit.name == name && !__builtin_mul_overflow(number, unit.factor, &number)) return number;
  }
  return std::nullopt;
}

std::chrono::milliseconds ConfigNode::duration() const {
  const auto millis = quantity({{"ms", 1}, {"s", 1000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}});
  if (!millis || *millis > std::numeric_limits<std::int32_t>::max()) {
    throw error(R"(must be a time with its unit, such as "500ms", "30s", "5min" or "1h", of at most 24 days)");
  }
  return std::chrono::milliseconds(*millis);
}

std::chrono::milliseconds ConfigNode::positive_duration() const {
  const std::chrono::milliseconds given = duration();
  if (given.count() == 0) throw error("must be more than 0");
  return given;
}

std::size_t ConfigNode::size() const {
  const auto bytes =
      quantity({{"", 1}, {"kb", 1ULL << 10U}, {"mb", 1ULL << 20U}, {"gb", 1ULL << 30U}, {"tb", 1ULL << 40U}});
  if (!bytes) throw error(R"(must be a size, such as "512MB" or "2GB")");
  return *bytes;
}

}  // namespace sluice
