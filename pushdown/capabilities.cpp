#include "pushdown/capabilities.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <tuple>

#include "pushdown/capability_file.h"

namespace sluice::pushdown {
namespace {

bool matches(const ColumnRule& rule, const TableColumn& column) {
  const auto allows = [](const Pattern& pattern, const std::string& text) { return !pattern || pattern(text); };
  return (rule.types.empty() || rule.types.contains(column.type.id)) &&
         rule.binary_order.value_or(column.binary_order) == column.binary_order &&
         rule.deterministic.value_or(column.deterministic) == column.deterministic &&
         allows(rule.native_type, column.native_type) && allows(rule.character_set, column.character_set) &&
         allows(rule.collation, column.collation);
}

}  // namespace

Version version_of(std::string_view text) {
  Version version;
  const char* const end = text.data() + text.size();
  const char* const point = std::from_chars(text.data(), end, version.first).ptr;
  if (point != end) std::from_chars(point + 1, end, version.second);
  return version;
}

const TypeRule* Capabilities::rule_for(Type type) const {
  if (type.is_array && !has(Feature::Arrays)) return nullptr;
  const auto found = types.find(type.id);
  return found == types.end() ? nullptr : &found->second;
}

const ColumnRule* Capabilities::rule_for(const TableColumn& column) const {
  if (column.retyped) return nullptr;
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const ColumnRule& rule) { return matches(rule, column); });
  return found == columns.end() ? nullptr : &*found;
}

std::string Capabilities::identifier(std::string_view name) const {
  const std::string& quote = syntax.identifier_quote;
  return absl::StrCat(quote, absl::StrReplaceAll(std::string(name), {{quote, quote + quote}}), quote);
}

const Capabilities& capabilities_of(const Source& source) {
  // A user's own file is read again for each configuration that is loaded.
  using Key = std::tuple<std::string, std::string, std::shared_ptr<const SourceConfig>>;
  static std::mutex mutex;
  static std::map<Key, Capabilities> loaded;

  const Key key{source.dialect, source.capabilities_file, source.capabilities_file.empty() ? nullptr : source.config};
  const std::lock_guard lock(mutex);
  auto found = loaded.find(key);
  if (found == loaded.end()) {
    found = loaded.emplace(key, read_capabilities(source.dialect, source.capabilities_file)).first;
  }
  return found->second;
}

}  // namespace sluice::pushdown

namespace sluice {

const SourceProfile& profile_of(const Source& source) { return pushdown::capabilities_of(source).profile; }

}  // namespace sluice
