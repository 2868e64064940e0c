#include "pushdown/loading/capability_file.h"

#include <absl/strings/match.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/codec.h"
#include "core/embedded_file.h"
#include "core/error.h"
#include "pushdown/loading/file_node.h"
#include "pushdown/loading/function_rules.h"

namespace sluice {
std::span<const EmbeddedFile> builtin_capability_files();
}  // namespace sluice

namespace sluice::pushdown {
namespace {

constexpr int kMaxExtensions = 16;

Node::Reader bound_into(Value& field, TypeId type) {
  return [&field, type](const Node& node) {
    const std::string text = node.text();
    try {
      field = value_from_text(text, Type{type});
    } catch (const SqlError& error) {
      node.fail(error.what());
    }
  };
}

void read_type(const std::string& key, const Node& node, Capabilities& capabilities) {
  for (const std::string& name : type_names(key)) {
    const TypeId id = type_id(name, node);
    capabilities.types.erase(id);
    if (node.is_removal()) continue;
    TypeRule& rule = capabilities.types[id];
    node.read_members({{"literal", into(rule.literal, 0, {"text", "number", "decimal", "hex", "type"})},
                       {"parameter", into(rule.parameter, 1, {"type", "precision", "scale"})},
                       {"name", into(rule.name, 0, {"precision", "scale"})},
                       {"ordinal", into(rule.ordinal, 1)},
                       {"shipped", into(rule.shipped, 0)},
                       {"min", bound_into(rule.min, id)},
                       {"max", bound_into(rule.max, id)},
                       {"ordered", into(rule.ordered)},
                       {"returned", into(rule.returned)}});
    if (!rule.literal && !rule.parameter) node.fail(R"(needs "literal" or "parameter")");
  }
}

ColumnRule read_column(const Node& node) {
  using Stored = ColumnRule::Stored;
  const Names facts = {"oid", "typmod", "precision", "scale", "origin", "character_set", "collation"};
  ColumnRule rule;
  node.read_members({{"type", types_into(rule.types)},
                     {"native_type", into(rule.native_type)},
                     {"character_set", into(rule.character_set)},
                     {"collation", into(rule.collation)},
                     {"binary_order", into(rule.binary_order)},
                     {"deterministic", into(rule.deterministic)},
                     {"value", into(rule.value, 1, facts)},
                     {"output", into(rule.output, 1, facts)},
                     {"stored", one_of(rule.stored, {{"sorts", Stored::Sorts}, {"compares", Stored::Compares}})},
                     {"null_as", into(rule.null_as)},
                     {"lookup", into(rule.lookup, 1, facts)},
                     {"lookup_value", into(rule.lookup_value, 1, facts)},
                     {"lower", into(rule.lower, 1, facts)},
                     {"upper", into(rule.upper, 1, facts)},
                     {"prefix", into(rule.prefix, 4, facts)}});
  return rule;
}

void read_table(const std::string& name, const Node& node, Capabilities& capabilities) {
  static const Choices<Searchability> kLevels = {
      {"none", Searchability::None}, {"equality", Searchability::Equality}, {"all", Searchability::All}};
  TableRule& rule = capabilities.tables[name] = {};
  const auto read_searchable = [&](const Node& columns) {
    columns.for_each_member([&](const std::string& column, const Node& level) {
      rule.searchable[column] = level.choose(level.text(), kLevels);
    });
  };
  const auto read_pattern = [&](const Node& columns) {
    std::vector<std::string>& names = rule.access_patterns.emplace_back();
    columns.for_each_element([&](const Node& column) { names.push_back(column.text()); });
    if (names.empty()) columns.fail("must name a column");
  };
  if (node.is_removal()) return;
  node.read_members({{"searchable", read_searchable},
                     {"access_patterns", [&](const Node& patterns) { patterns.for_each_element(read_pattern); }}});
}

void read_feature(const std::string& key, const Node& node, Capabilities& capabilities) {
  const Feature feature = node.choose(key, feature_names());
  if (node.flag()) {
    capabilities.features.insert(feature);
  } else {
    capabilities.features.erase(feature);
  }
}

void read_type_in_trino(const std::string& native_type, const Node& node, Capabilities& capabilities) {
  capabilities.profile.types_in_trino.erase(native_type);
  if (!node.is_removal()) capabilities.profile.types_in_trino.emplace(native_type, node.text());
}

void read_joins(const Node& node, SourceProfile& profile) {
  static const Choices<JoinKind> kJoins = {
      {"inner", JoinKind::Inner}, {"left", JoinKind::Left},     {"full", JoinKind::Full}, {"semi", JoinKind::Semi},
      {"anti", JoinKind::Anti},   {"single", JoinKind::Single}, {"mark", JoinKind::Mark}};
  profile.joins.clear();
  node.for_each_element([&](const Node& kind) { profile.joins.push_back(kind.choose(kind.text(), kJoins)); });
}

void read_syntax(const Node& node, Syntax& syntax) {
  node.read_members({{"identifier_quote", into(syntax.identifier_quote)},
                     {"unicode_collation", into(syntax.unicode_collation)},
                     {"unicode_collations", into(syntax.unicode_collations)},
                     {"no_table", into(syntax.no_table)},
                     {"no_order", into(syntax.no_order)},
                     {"null", into(syntax.null, 0, {"type"})},
                     {"binary_order", into(syntax.binary_order, 1)},
                     {"not_distinct", into(syntax.not_distinct, 2)},
                     {"not_distinct_join", into(syntax.not_distinct_join, 2)},
                     {"limit", into(syntax.limit, 1)},
                     {"offset", into(syntax.offset, 1)},
                     {"limit_offset", into(syntax.limit_offset, 2)},
                     {"limit_ties", into(syntax.limit_ties, 2)},
                     {"row_list", into(syntax.row_list, 1)},
                     {"before_row_lists", into(syntax.before_row_lists)},
                     {"unmerged", into(syntax.unmerged)},
                     {"only", into(syntax.only)},
                     {"opaque_keys", into(syntax.opaque_keys, 1, {"type"})},
                     {"shipped_json", into(syntax.shipped_json, 2)},
                     {"shipped_column", into(syntax.shipped_column, 3)},
                     {"pages_from", into(syntax.pages_from, 2)},
                     {"pages_before", into(syntax.pages_before, 2)},
                     {"rescale", into(syntax.rescale, 2)},
                     {"signed_zero", into(syntax.signed_zero, 2)},
                     {"digest", into(syntax.digest, 1)}});
}

void read_costs(const Node& node, SourceCosts& costs) {
  node.read_members({{"query", into(costs.query)},
                     {"row", into(costs.row)},
                     {"column", into(costs.column)},
                     {"byte", into(costs.byte)},
                     {"scan_row", into(costs.scan_row)},
                     {"operation", into(costs.operation)},
                     {"index_probe", into(costs.index_probe)},
                     {"index_row", into(costs.index_row)},
                     {"key", into(costs.key)},
                     {"hash_join_row", into(costs.hash_join_row)},
                     {"aggregate_row", into(costs.aggregate_row)},
                     {"group", into(costs.group)},
                     {"sort_row", into(costs.sort_row)},
                     {"parallelism", into(costs.parallelism)}});
}

// Lays one file over what it extends.
void read_file(const Node& root, Capabilities& capabilities) {
  const auto each = [&](void (*read)(const std::string&, const Node&, Capabilities&)) -> Node::Reader {
    return [&capabilities, read](const Node& node) {
      node.for_each_member([&](const std::string& key, const Node& member) { read(key, member, capabilities); });
    };
  };
  const auto read_columns = [&](const Node& node) {
    std::vector<ColumnRule> rules;
    node.for_each_element([&](const Node& element) { rules.push_back(read_column(element)); });
    capabilities.columns.insert(capabilities.columns.begin(), rules.begin(), rules.end());
  };
  Limits& limits = capabilities.limits;
  root.read_members({{"$schema", [](const Node&) {}},
                     {"extends", [](const Node&) {}},
                     {"features", each(read_feature)},
                     {"joins", [&](const Node& node) { read_joins(node, capabilities.profile); }},
                     {"max_tables", into(capabilities.profile.max_tables)},
                     {"max_keys_per_query", into(capabilities.profile.max_keys_per_query)},
                     {"max_visible_keys", into(limits.visible_keys)},
                     {"max_in_list", into(limits.in_list)},
                     {"max_parameters", into(limits.parameters)},
                     {"max_statement_bytes", into(limits.statement_bytes)},
                     {"max_columns", into(limits.columns)},
                     {"max_depth", into(limits.depth)},
                     {"max_terms", into(limits.terms)},
                     {"max_sort_length", into(limits.sort_length)},
                     {"max_digits", into(limits.digits)},
                     {"max_product_digits", into(limits.product_digits)},
                     {"max_scale", into(limits.scale)},
                     {"costs", [&](const Node& node) { read_costs(node, capabilities.profile.costs); }},
                     {"syntax", [&](const Node& node) { read_syntax(node, capabilities.syntax); }},
                     {"types", each(read_type)},
                     {"types_in_trino", each(read_type_in_trino)},
                     {"columns", read_columns},
                     {"functions", each(read_function)},
                     {"source_functions", each(read_source_function)},
                     {"tables", each(read_table)}});
}

std::optional<std::string> text_of(const std::string& name, bool builtin) {
  if (builtin) {
    for (const EmbeddedFile& file : builtin_capability_files()) {
      if (file.name == name) return std::string(file.text);
    }
    return std::nullopt;
  }
  const std::ifstream file(name);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

class Loader {
 public:
  explicit Loader(const Source& source) : source_(source) {}

  Capabilities load() && {
    const std::string& path = source_.capabilities_file;
    const std::string& name = path.empty() ? source_.dialect : path;
    if (!load(name, path.empty(), path.empty() ? "" : source_.dialect, 0)) throw file_error(name, "cannot be read");
    return std::move(capabilities_);
  }

 private:
  // `parent` is what the file extends when it does not say.
  bool load(const std::string& name, bool builtin, const std::string& parent, int depth) {
    const std::optional<std::string> text = text_of(name, builtin);
    if (!text) return false;
    const Node root = Node::parse(name, *text);
    const Node extends = root.member_or("extends", parent);
    if (!extends.text().empty()) load_parent(name, extends, depth);
    read_file(root, capabilities_);
    if (builtin && name == source_.dialect && !source_.refinements.empty()) {
      read_file(Node::parse("the driver of " + source_.name, source_.refinements), capabilities_);
    }
    return true;
  }

  void load_parent(const std::string& child, const Node& extends, int depth) {
    if (depth == kMaxExtensions) extends.fail("the files extend each other in a circle");
    const bool builtin = !absl::EndsWith(extends.text(), ".json");
    const std::string name =
        builtin ? extends.text() : (std::filesystem::path(child).parent_path() / extends.text()).string();
    if (!load(name, builtin, "", depth + 1)) {
      extends.fail(quoted(name) + " is neither a built-in dialect nor a readable .json file");
    }
  }

  const Source& source_;
  Capabilities capabilities_;
};

}  // namespace

Capabilities read_capabilities(const Source& source) {
  Capabilities capabilities = Loader(source).load();
  const Syntax& syntax = capabilities.syntax;
  SourceProfile& profile = capabilities.profile;
  profile.takes_shipped_rows = capabilities.has(Feature::Arrays) || (syntax.shipped_json && syntax.shipped_column);
  profile.has_indexes = capabilities.has(Feature::Indexes);
  profile.takes_join_distribution = capabilities.has(Feature::JoinDistribution);
  profile.splits_scans = syntax.pages_from && syntax.pages_before;
  if (!capabilities.has(Feature::Filter)) profile.max_keys_per_query = 0;
  return capabilities;
}

}  // namespace sluice::pushdown
