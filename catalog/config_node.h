#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace sluice {

// A value in a JSON file that people write. Every error (F0000) names the file and the place, and never shows a value,
// which may be a secret.
class ConfigNode {
 public:
  static ConfigNode load(const std::string& path);
  static ConfigNode from_text(const std::string& text, const std::string& path);  // as if the file held it

  const std::string& key() const { return key_; }
  const std::string& file() const;  // absolute
  std::string folder() const;
  SqlError error(std::string_view problem) const;
  void reject_for(std::string_view problem) const;  // throws that error, unless `problem` is empty

  bool is_array() const;
  bool is_object() const;
  void allow_keys(std::initializer_list<std::string_view> keys) const;
  std::optional<ConfigNode> find(std::string_view key) const;
  ConfigNode at(std::string_view key) const;
  std::vector<ConfigNode> members() const;
  std::vector<ConfigNode> elements() const;
  // These two give none when the key is absent.
  std::vector<ConfigNode> members_of(std::string_view key) const;
  std::vector<ConfigNode> elements_of(std::string_view key) const;

  std::string text() const;         // with each ${NAME} replaced from the environment; $${ is a plain ${
  std::string url() const;          // the same, but a variable in the password's place is percent-encoded
  std::string scalar_text() const;  // of a string, a number or a boolean
  std::string path() const;         // absolute, starting at the file's folder
  bool flag() const;
  std::size_t integer(std::size_t least, std::size_t most) const;
  std::size_t limit(std::size_t least) const;  // of connections, files and the like: up to a million
  std::uint16_t port() const;
  double count() const;                        // not negative
  std::chrono::milliseconds duration() const;  // "500ms", "30s", "5min", "1h" or 0
  std::chrono::milliseconds positive_duration() const;
  std::size_t size() const;  // "64kB", "512MB", "2GB" or a number of bytes

 private:
  struct Document;
  struct Unit {
    std::string_view name;
    std::uint64_t factor;
  };

  ConfigNode(std::shared_ptr<const Document> document, const nlohmann::json& value, std::string key, std::string place);
  ConfigNode member(const std::string& key, const nlohmann::json& value) const;
  const nlohmann::json& object() const;
  std::string expanded(bool is_url) const;
  std::optional<std::uint64_t> quantity(std::initializer_list<Unit> units) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
  std::string key_;
  std::string place_;
};

// The candidate that the fewest edits turn `word` into; empty when there are none.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace sluice
