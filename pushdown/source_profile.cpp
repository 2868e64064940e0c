#include "pushdown/source_profile.h"

#include "pushdown/capabilities.h"
#include "pushdown/loading/capability_file.h"
#include "pushdown/loading/file_node.h"

namespace sluice {

const SourceProfile& profile_of(const Source& source) { return pushdown::capabilities_of(source).profile; }

void check_capability_file(const std::string& path) {
  Source source;
  source.dialect = "ansi";
  source.capabilities_file = path;
  pushdown::read_capabilities(source);
}

std::vector<std::vector<int>> access_patterns(const Table& table) {
  const pushdown::TableRule* rule = table.source ? pushdown::capabilities_of(*table.source).rule_for(table) : nullptr;
  if (rule == nullptr) return {};
  std::vector<std::vector<int>> patterns;
  for (const std::vector<std::string>& names : rule->access_patterns) {
    std::vector<int>& positions = patterns.emplace_back();
    for (const std::string& name : names) {
      const std::optional<int> position = table.position_of(name);
      if (!position) {
        throw pushdown::file_error(table.source->capabilities_file,
                                   "table " + quoted(table.name) + " has no column " + quoted(name));
      }
      positions.push_back(*position);
    }
  }
  return patterns;
}

std::vector<const Function*> source_functions(const Source& source, std::string_view name) {
  std::vector<const Function*> overloads;
  for (const auto& entry : pushdown::capabilities_of(source).source_functions) {
    if (entry.second->name == name) overloads.push_back(&entry.second->function);
  }
  return overloads;
}

}  // namespace sluice
