// ANALYZE, and the procedures that set statistics by hand.

#include <cmath>

#include "catalog/partitioning.h"
#include "gateway/session/session.h"
#include "gateway/statements/inner_query.h"
#include "gateway/statements/statements.h"

namespace sluice {
namespace {

constexpr Type kTableStatsParameters[] = {types::RegClass, types::Float8};
constexpr Type kColumnStatsParameters[] = {types::RegClass, types::Text, types::Float8,
                                           types::Float8,   types::Text, types::Text};

void require_admin(Request& request, std::string_view command) {
  if (!request.scope().catalog->scope().user->admin) {
    throw SqlError(SqlState::InsufficientPrivilege, "only an admin may run {}", command);
  }
}

std::optional<double> count_in(const Value& value) {
  if (value.is_null()) return std::nullopt;
  if (const auto count = value.as<double>(); count >= 0 && std::isfinite(count)) return count;
  throw SqlError(SqlState::InvalidParameterValue, "a count must be finite and not negative");
}

std::optional<std::string> text_in(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(std::string(value.as<std::string_view>()));
}

}  // namespace

Outcome run(const AnalyzeStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  std::vector<TablePtr> tables;
  for (const auto& name : statement.tables) {
    TablePtr table = bind_with_fresh_names(request, [&] { return resolve_table(name, *request.scope().catalog); });
    if (table->partitioning) {
      for (const Partition& partition : table->partitioning->partitions) {
        if (partition.table) tables.push_back(partition.table);
      }
    }
    if (table->source) tables.push_back(std::move(table));  // the gateway knows its own tables
  }
  if (tables.empty() && !statement.tables.empty()) return {"ANALYZE"};
  require_admin(request, "ANALYZE on a source");
  if (statement.tables.empty()) {
    for (const auto& schema : request.whole_catalog().schemas()) {
      for (const auto& [name, table] : schema->tables) tables.push_back(table);
    }
  }
  request.gateway().federation().analyze(
      tables, request.cancellation(),
      static_cast<double>(request.digest().settings.integer("ustat_min_rowcount_for_sample")));
  return {"ANALYZE"};
}

std::span<const Type> parameter_types_of(const CallStatement& statement) {
  if (statement.schema == "sys" && statement.name == "set_table_stats") return kTableStatsParameters;
  if (statement.schema == "sys" && statement.name == "set_column_stats") return kColumnStatsParameters;
  throw SqlError(SqlState::UndefinedFunction, "procedure {}{}{} does not exist", statement.schema,
                 statement.schema.empty() ? "" : ".", statement.name)
      .at(statement.offset);
}

Outcome run(const CallStatement& statement, Portal& portal) {
  Request& request = *portal.request;
  const std::span<const Type> parameters = parameter_types_of(statement);
  require_admin(request, "sys." + statement.name);
  const std::vector<Value> arguments =
      evaluate_row([&](const BindContext& context) { return bind_arguments(statement, parameters, context); }, portal);
  const Value& oid = arguments[0];
  const TablePtr table =
      oid.is_null() ? nullptr : request.whole_catalog().find_table(static_cast<Oid>(oid.as<std::int64_t>()));
  if (!table) throw SqlError(SqlState::WrongObjectType, "only a source's table has statistics to set");

  ManualStatistics statistics;
  if (statement.name == "set_table_stats") {
    statistics.rows = count_in(arguments[1]);
  } else {
    statistics.columns[text_in(arguments[1]).value_or("")] = {count_in(arguments[2]), count_in(arguments[3]),
                                                              text_in(arguments[4]), text_in(arguments[5])};
  }
  request.gateway().federation().set_statistics(*table, statistics);
  return {"CALL"};
}

}  // namespace sluice
