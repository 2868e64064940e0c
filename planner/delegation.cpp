#include "planner/delegation.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <set>

#include "catalog/catalog.h"
#include "catalog/config.h"
#include "planner/rewrites/rewrites.h"
#include "pushdown/source_profile.h"

namespace sluice {
namespace {

constexpr int kTrinoDigits = 38;

// The source's own types that Trino's connectors show with the values that Sluice sees, and Trino's names for them.
using TypeNames = std::map<std::string_view, std::string_view>;

const TypeNames* types_in_trino(std::string_view dialect) {
  static const TypeNames kPostgres = {
      {"bool", "boolean"},    {"int2", "smallint"},       {"int4", "integer"},
      {"int8", "bigint"},     {"float4", "real"},         {"float8", "double"},
      {"numeric", "decimal"}, {"text", "varchar"},        {"bpchar", "char"},
      {"varchar", "varchar"}, {"bytea", "varbinary"},     {"date", "date"},
      {"uuid", "uuid"},       {"timestamp", "timestamp"}, {"timestamptz", "timestamp with time zone"}};
  static const TypeNames kMysql = {{"tinyint", "tinyint"},
                                   {"tinyint unsigned", "smallint"},
                                   {"smallint", "smallint"},
                                   {"smallint unsigned", "integer"},
                                   {"mediumint", "integer"},
                                   {"int", "integer"},
                                   {"int unsigned", "bigint"},
                                   {"bigint", "bigint"},
                                   {"bigint unsigned", "decimal"},
                                   {"decimal", "decimal"},
                                   {"double", "double"},
                                   {"char", "char"},
                                   {"varchar", "varchar"},
                                   {"tinytext", "varchar"},
                                   {"text", "varchar"},
                                   {"mediumtext", "varchar"},
                                   {"longtext", "varchar"},
                                   {"date", "date"},
                                   {"datetime", "timestamp"}};
  if (dialect == "postgresql") return &kPostgres;
  return dialect == "mariadb" || dialect == "mysql" ? &kMysql : nullptr;
}

// Empty when Trino hides or changes the column's values.
std::string_view type_in_trino(const Source& source, const TableColumn& column) {
  const TypeNames* names = types_in_trino(source.dialect);
  const Type type = column.type;
  if (names == nullptr || column.retyped || type.is_array || !names->contains(column.native_type)) return {};
  if (type.is(TypeId::Numeric) &&
      (type.typmod < 0 || typmod_precision(type.typmod) > kTrinoDigits || typmod_scale(type.typmod) < 0 ||
       typmod_scale(type.typmod) > typmod_precision(type.typmod))) {
    return {};
  }
  if (type.is(TypeId::Bpchar) && type.typmod < 0) return {};
  const std::string_view name = names->at(column.native_type);
  // Trino would hand a comparison on to a source that takes different strings for equal.
  return name == "varchar" && !column.deterministic ? "collated varchar" : name;
}

bool is_lower_case(const std::string& name) {
  return std::all_of(name.begin(), name.end(), [](unsigned char c) { return c < 0x80 && !absl::ascii_isupper(c); });
}

// Why the cluster cannot stand in for the table's own source, or nothing.
std::string obstacle_to(const Scan& scan) {
  const Table& table = *scan.table;
  if (!is_lower_case(table.source_schema) || !is_lower_case(table.name)) return "its name is not in lower-case ASCII";
  const SourceConfig& config = *table.source->config;
  if (!config.credentials.empty() || config.requires_credential) return "its source has accounts for single users";
  if (!access_patterns(table).empty()) return "it has required filters";
  for (const int position : scan.positions) {
    const TableColumn& column = table.columns[position];
    if (type_in_trino(*table.source, column).empty())
      return fmt::format("Trino has no exact form of column {}", quoted(column.name));
  }
  return {};
}

TablePtr stand_in_for(const Table& table, const std::shared_ptr<const Source>& cluster) {
  auto stand_in = std::make_shared<Table>(table);
  stand_in->source = cluster;
  stand_in->source_catalog = table.source->config->trino_catalog;
  for (TableColumn& column : stand_in->columns) {
    column.native_type = type_in_trino(*table.source, column);
    column.character_set.clear();
    column.collation.clear();
    column.binary_order = column.deterministic = true;
  }
  return stand_in;
}

const Source* source_of(const Plan& plan) {
  const auto* scan = plan->as<Scan>();
  return scan != nullptr ? scan->table->source.get() : nullptr;
}

bool is_seen_by_trino(const Plan& plan) {
  return source_of(plan) != nullptr && source_of(plan)->config && !source_of(plan)->config->trino_source.empty();
}

std::shared_ptr<const Source> cluster_for(const Plan& plan, const Catalog& catalog) {
  std::shared_ptr<const Source> cluster;
  contains_node(plan, [&](const Plan& node) {
    if (!is_seen_by_trino(node)) return false;
    for (const auto& schema : catalog.schemas()) {
      if (schema->source && schema->source->name == source_of(node)->config->trino_source && schema->load_error.empty())
        cluster = schema->source;
    }
    return cluster != nullptr;
  });
  return cluster;
}

double bytes_of(const PhysicalNode& node) {
  constexpr double kTextBytes = 32;
  double width = 0;
  for (const Column column : node.output) width += column.type.physical() == Physical::Bytes ? kTextBytes : 8;
  return node.rows * width;
}

// The bytes that sources hand to joins.
double joined_bytes(const Step& step, bool is_joined) {
  double bytes = is_joined && step->as<SourceScan>() != nullptr ? bytes_of(*step) : 0;
  for (const Step& input : step->inputs) bytes += joined_bytes(input, is_joined || step->as<JoinStep>() != nullptr);
  return bytes;
}

class DistributedTranslation final : public Translation {
 public:
  DistributedTranslation(std::shared_ptr<const Translation> inner, std::string_view property)
      : inner_(std::move(inner)), property_(property) {}

  SourceQuery render(const RenderArguments& arguments) const override {
    SourceQuery query = inner_->render(arguments);
    query.session_property = property_;
    return query;
  }
  std::string describe(const Bindings& bindings) const override {
    return fmt::format("/* {} */ {}", property_, inner_->describe(bindings));
  }

 private:
  std::shared_ptr<const Translation> inner_;
  std::string_view property_;
};

}  // namespace

bool may_delegate(const Plan& plan) { return contains_node(plan, is_seen_by_trino); }

Delegation delegate(const Plan& plan, const Catalog& catalog) {
  Delegation delegation{nullptr, cluster_for(plan, catalog), {}};
  if (!delegation.cluster) return {nullptr, nullptr, {"Not handed to Trino: it has not been reached"}};
  const std::string& cluster = delegation.cluster->name;
  std::set<std::string> sources;
  const Plan through_cluster = rewrite_upwards(plan, [&](const Plan& node) {
    if (source_of(node) != nullptr && source_of(node)->name == cluster) sources.insert(cluster);
    if (!is_seen_by_trino(node) || source_of(node)->config->trino_source != cluster) return node;
    Scan scan = *node->as<Scan>();
    if (const std::string obstacle = obstacle_to(scan); !obstacle.empty()) {
      delegation.notes.push_back(
          fmt::format("{}.{} is not read through {}: {}", scan.table->schema, scan.table->name, cluster, obstacle));
      return node;
    }
    sources.insert(scan.table->source->name);
    scan.table = stand_in_for(*scan.table, delegation.cluster);
    return make_plan(std::move(scan));
  });
  if (sources.size() > 1) delegation.plan = through_cluster;
  return delegation;
}

bool outgrows_gateway(const Step& root, const Settings& settings) {
  return joined_bytes(root, false) > 1024.0 * static_cast<double>(settings.integer("trino_delegation_threshold"));
}

std::shared_ptr<const Translation> with_join_distribution(std::shared_ptr<const Translation> translation,
                                                          const Plan& fragment, HintBook& hints) {
  const Tables tables = hints.empty() ? Tables() : tables_of(fragment);
  const auto is_here = [&](const HintTarget& target) {
    return std::all_of(target.tables.begin(), target.tables.end(),
                       [&](std::uint32_t table) { return tables.contains(table); });
  };
  std::optional<HintKind> chosen;
  for (const Hint* hint : hints.applicable()) {
    const bool distributes = hint->kind == HintKind::Replicated || hint->kind == HintKind::Partitioned;
    if (!distributes || chosen.value_or(hint->kind) != hint->kind ||
        !std::all_of(hint->targets.begin(), hint->targets.end(), is_here)) {
      continue;
    }
    chosen = hint->kind;
    hints.mark_used(*hint);
  }
  if (!chosen) return translation;
  return std::make_shared<DistributedTranslation>(std::move(translation), chosen == HintKind::Replicated
                                                                              ? "join_distribution_type=BROADCAST"
                                                                              : "join_distribution_type=PARTITIONED");
}

}  // namespace sluice
