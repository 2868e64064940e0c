#include "pushdown/capabilities.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <tuple>

#include "pushdown/loading/capability_file.h"
#include "pushdown/loading/file_node.h"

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

const Choices<Feature>& feature_names() {
  static const Choices<Feature> kNames = {{"filter", Feature::Filter},
                                          {"aggregate", Feature::Aggregate},
                                          {"aggregate_filter", Feature::AggregateFilter},
                                          {"grouping_sets", Feature::GroupingSets},
                                          {"sort", Feature::Sort},
                                          {"nulls_ordering", Feature::NullsOrdering},
                                          {"distinct_on", Feature::DistinctOn},
                                          {"subqueries", Feature::Subqueries},
                                          {"union_all", Feature::UnionAll},
                                          {"intersect", Feature::Intersect},
                                          {"intersect_all", Feature::IntersectAll},
                                          {"except", Feature::Except},
                                          {"except_all", Feature::ExceptAll},
                                          {"window", Feature::Window},
                                          {"window_frames", Feature::WindowFrames},
                                          {"arrays", Feature::Arrays},
                                          {"numbered_parameters", Feature::NumberedParameters},
                                          {"typed_parameters", Feature::TypedParameters},
                                          {"backslash_escapes", Feature::BackslashEscapes},
                                          {"line_continuation", Feature::LineContinuation},
                                          {"nulls_sort_low", Feature::NullsSortLow},
                                          {"nulls_sort_high", Feature::NullsSortHigh},
                                          {"literals_only", Feature::LiteralsOnly},
                                          {"indexes", Feature::Indexes},
                                          {"join_distribution", Feature::JoinDistribution},
                                          {"fixed_scale", Feature::FixedScale}};
  return kNames;
}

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
  const auto found = std::ranges::find_if(columns, [&](const ColumnRule& rule) { return matches(rule, column); });
  return found == columns.end() ? nullptr : &*found;
}

const std::vector<FunctionRule>* Capabilities::rules_for(const std::string& signature, std::string_view name) const {
  auto found = functions.find(signature);
  if (found == functions.end()) found = functions.find(std::string(name));
  return found == functions.end() ? nullptr : &found->second;
}

const TableRule* Capabilities::rule_for(const Table& table) const {
  if (tables.empty()) return nullptr;
  auto found = tables.find(table.source_schema + '.' + table.name);
  if (found == tables.end()) found = tables.find(table.name);
  return found == tables.end() ? nullptr : &found->second;
}

Searchability Capabilities::searchability(const Table& table, const TableColumn& column) const {
  const TableRule* rule = rule_for(table);
  if (rule == nullptr) return Searchability::All;
  auto found = rule->searchable.find(column.name);
  if (found == rule->searchable.end()) found = rule->searchable.find("*");
  return found == rule->searchable.end() ? Searchability::All : found->second;
}

std::string Capabilities::table_name(const Table& table) const {
  const auto prefix = [&](const std::string& name) { return name.empty() ? "" : identifier(name) + '.'; };
  const std::string name = prefix(table.source_catalog) + prefix(table.source_schema) + identifier(table.name);
  return table.only && !syntax.only.empty() ? syntax.only + ' ' + name : name;
}

std::string Capabilities::identifier(std::string_view name) const {
  const std::string& quote = syntax.identifier_quote;
  return absl::StrCat(quote, absl::StrReplaceAll(std::string(name), {{quote, quote + quote}}), quote);
}

std::string cast_signature(Type from, Type to) {
  return absl::StrCat("cast(", std::string(info_of(from.id).name), ",", std::string(info_of(to.id).name), ")");
}

const Capabilities& capabilities_of(const Source& source) {
  // A user's own file is read again for each configuration that is loaded.
  using Key = std::tuple<std::string, std::string, std::string, std::shared_ptr<const SourceConfig>>;
  static std::mutex mutex;
  static std::map<Key, Capabilities> loaded;

  const Key key{source.dialect, source.refinements, source.capabilities_file,
                source.capabilities_file.empty() ? nullptr : source.config};
  const std::lock_guard lock(mutex);
  auto found = loaded.find(key);
  if (found == loaded.end()) {
    found = loaded.emplace(key, read_capabilities(source)).first;
  }
  return found->second;
}

}  // namespace sluice::pushdown
