#include "connectors/system/system_tables.h"

#include <algorithm>

#include "connectors/system/object_ids.h"
#include "core/codec.h"
#include "core/error.h"
#include "core/scalar_text.h"

namespace sluice {
namespace {

// A client may connect under any number of database names, and each has rows of its own.
constexpr std::size_t kMostCached = 512;

// Removes from `text` all up to and including the first `separator`, and returns what came before that.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

Type column_type(std::string_view spelling) {
  if (spelling.ends_with("[]")) return array_of(column_type(spelling.substr(0, spelling.size() - 2)));
  if (const std::optional<Type> type = builtin_type(spelling)) return *type;
  if (const std::optional<Type> type = information_schema_domain(spelling)) return *type;
  throw SqlError(SqlState::InternalError, "a system table has a column of the unknown type {}", spelling);
}

Value default_value(const TableColumn& column, std::string_view text) {
  if (!text.empty()) return value_from_text(text, column.type);
  if (!column.not_null || column.type.is_array) return Value::null(column.type);
  const bool is_vector = column.type.is(TypeId::OidVector) || column.type.is(TypeId::Int2Vector);
  return is_vector ? value_from_text("", column.type) : Value(column.type, Datum());
}

void add_columns(std::string_view definitions, Table& table, std::vector<Value>& defaults) {
  while (!definitions.empty()) {
    std::string_view definition = trim_spaces(take_until(definitions, ','));
    TableColumn& column = table.columns.emplace_back();
    column.name = take_until(definition, ' ');
    std::string_view type = take_until(definition, '=');
    column.not_null = type.ends_with('!');
    column.type = column_type(take_until(type, '!'));
    defaults.push_back(default_value(column, definition));
  }
}

Schema empty_schema(Oid oid, std::string_view name) {
  Schema schema;
  schema.oid = oid;
  schema.name = name;
  return schema;
}

}  // namespace

std::optional<Type> information_schema_domain(std::string_view name) {
  for (const Domain& domain : kDomains) {
    if (domain.name == name) return domain.base;
  }
  return std::nullopt;
}

SystemTables::SystemTables() {
  schemas_.push_back(empty_schema(kCatalogSchemaOid, "pg_catalog"));
  for (const RelationDefinition& definition : pg_catalog_relations()) add(schemas_.back(), definition);
  schemas_.push_back(empty_schema(kInformationSchemaOid, "information_schema"));
  for (const RelationDefinition& definition : information_schema_relations()) add(schemas_.back(), definition);
  schemas_.push_back(empty_schema(kSysSchemaOid, "sys"));
}

void SystemTables::add(Schema& schema, const RelationDefinition& definition) {
  auto table = std::make_shared<Table>();
  table->oid = definition.oid;
  table->schema = schema.name;
  table->name = definition.name;
  table->kind = TableKind::System;
  std::vector<Value> defaults;
  add_columns(definition.columns, *table, defaults);
  // Every row counts as frozen, which is transaction 2.
  if (definition.kind == 'r') add_columns(fmt::format("xmin xid!=2, tableoid oid!={}", table->oid), *table, defaults);
  schema.tables.emplace(table->name, table);
  relations_.emplace(definition.oid, Relation{table, definition.kind, std::move(defaults), nullptr});
}

void SystemTables::define(std::string_view name, std::string_view columns, LiveRows rows) {
  Schema& sys = schemas_.back();
  const Oid oid = sys.oid + 1 + static_cast<Oid>(sys.tables.size());
  add(sys, {oid, name, 'v', columns});
  relations_.at(oid).live_rows = std::move(rows);
}

void SystemTables::provide(std::string_view name, LiveRows rows) {
  relations_.at(schemas_.front().tables.at(std::string(name))->oid).live_rows = std::move(rows);
}

const Schema* SystemTables::find_schema(std::string_view name) const {
  const auto found =
      std::find_if(schemas_.begin(), schemas_.end(), [&](const Schema& schema) { return schema.name == name; });
  return found != schemas_.end() ? &*found : nullptr;
}

const SystemTables::Relation* SystemTables::find(Oid oid) const {
  const auto found = relations_.find(oid);
  return found != relations_.end() ? &found->second : nullptr;
}

SystemTables::Shared SystemTables::cached(std::uint64_t catalog_version, const Shared& owner, const std::string& key,
                                          const std::function<Shared()>& build) {
  std::unique_lock lock(mutex_);
  if (catalog_version > cached_version_ || cache_.size() >= kMostCached) cache_.clear();
  cached_version_ = std::max(cached_version_, catalog_version);
  const auto found = cache_.find({owner, key});
  if (catalog_version == cached_version_ && found != cache_.end()) return found->second;

  lock.unlock();
  const MemoryScope outlives_the_statement(nullptr);
  Shared built = build();
  lock.lock();
  if (catalog_version == cached_version_) cache_[{owner, key}] = built;
  return built;
}

}  // namespace sluice
