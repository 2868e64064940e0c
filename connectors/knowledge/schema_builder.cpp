#include "connectors/knowledge/schema_builder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "catalog/type_spelling.h"
#include "connectors/knowledge/table_statistics.h"
#include "core/collation.h"
#include "core/error.h"
#include "core/text/identifier.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr Oid kPublicSchemaOid = 2200;  // clients know it by heart

std::string clipped(std::string_view name) { return std::string(clip_to_bytes(name, kMaxNameBytes)); }

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

class SchemaBuilder {
 public:
  SchemaBuilder(const std::shared_ptr<const SourceConfig>& config, const SourceKnowledge& knowledge, OidRegistry& oids)
      : config_(*config), knowledge_(knowledge), description_(knowledge.description.get()), oids_(oids) {
    const SourceDescription unknown;
    const SourceDescription& known = description_ != nullptr ? *description_ : unknown;
    result_.source =
        std::make_shared<Source>(Source{config->name, known.dialect, config->capabilities_file, known.version,
                                        knowledge.round_trip_ms, config, known.refinements});
  }

  SourceSchemas build_unknown(const std::string& load_error) {
    std::set<std::string> names;
    for (const auto& picked : config_.schemas) names.insert(picked.second.empty() ? config_.name : picked.second);
    if (names.empty()) names.insert(config_.name);
    for (const std::string& name : names) add_schema(name).load_error = load_error;
    return std::move(result_);
  }

  SourceSchemas build() {
    result_.warnings = description_->warnings;
    for (const std::string& name : description_->schemas) add_source_schema(name);
    for (const auto& [name, type] : description_->types) add_type(name, type);
    for (const auto& [name, table] : description_->tables) add_table(name, table);
    for (const auto& [name, table] : tables_) add_foreign_keys(*table, description_->tables.at(name));
    for (const auto& picked : config_.schemas) warn_unless(schemas_.contains(picked.first), "schemas", picked.first);
    for (const auto& column : config_.columns) warn_unless(used_keys_.contains(&column.first), "columns", column.first);
    for (const auto& table : config_.statistics)
      warn_unless(used_keys_.contains(&table.first), "statistics", table.first);
    return std::move(result_);
  }

 private:
  void warn_unless(bool matched, std::string_view key, const std::string& entry) {
    if (!matched)
      result_.warnings.push_back(fmt::format("{} under {} matches nothing at the source", quoted(entry), quoted(key)));
  }

  Schema& add_schema(const std::string& name) {
    const auto schema = std::make_shared<Schema>();
    schema->oid = name == "public" ? kPublicSchemaOid : oids_.oid_for({"schema", name});
    schema->name = name;
    schema->source = result_.source;
    result_.schemas.push_back(schema);
    return *schema;
  }

  void add_source_schema(const std::string& name) {
    const std::string* chosen = find_in(config_.schemas, name);
    const bool is_default = name == description_->default_schema;
    const std::string usual = is_default ? config_.name : clipped(config_.name + "_" + name);
    Schema& schema = add_schema(chosen != nullptr && !chosen->empty() ? *chosen : usual);
    schema.searched_by_default = chosen != nullptr || !description_->is_other_database(name);
    schemas_[name] = &schema;
  }

  // A type from a schema that clients do not see, such as the source's pg_catalog, shows in its default one.
  void add_type(const std::string& source_name, const TypeDescription& described) {
    Schema* const* home = find_in(schemas_, described.schema);
    if (home == nullptr) home = find_in(schemas_, description_->default_schema);
    Schema& schema = home != nullptr ? **home : *schemas_.begin()->second;
    const TypeDetail* detail = intern({oids_.oid_for({"type", config_.name, source_name}),
                                       oids_.oid_for({"array", config_.name, source_name}),
                                       schema.name,
                                       described.name,
                                       config_.name,
                                       source_name,
                                       described.labels,
                                       {}});
    schema.types.push_back({described.is_enum ? TypeId::Enum : TypeId::Carried, false, Collation::Default, -1, detail});
    types_[source_name] = schema.types.back();
  }

  // A key of the configuration may leave out the default schema.
  template <class Entry>
  const Entry* configured(const std::map<std::string, Entry>& entries, const TableName& table,
                          const std::string& rest) {
    if (entries.empty()) return nullptr;
    auto found = entries.find(table.first + "." + table.second + rest);
    if (found == entries.end() && table.first == description_->default_schema)
      found = entries.find(table.second + rest);
    if (found == entries.end()) return nullptr;
    used_keys_.insert(&found->first);
    return &found->second;
  }

  TableColumn column_of(const TableName& table, const ColumnDescription& described) {
    TableColumn column = static_cast<const TableColumn&>(described);
    if (const Type* type = find_in(types_, described.user_type))
      column.type = described.type.is_array ? array_of(*type) : *type;
    const ColumnOverride* chosen = configured(config_.columns, table, "." + column.name);
    if (chosen == nullptr) return column;
    if (const std::optional<Type> type = type_from_spelling(chosen->type)) {
      column.retyped = true;
      column.not_null &= type->physical() != Physical::Int || is_integer(*type);  // the text may be a zero date
      column.type = *type;
    }
    if (const auto collation = find_collation(chosen->collation); collation && is_string(column.type)) {
      column.type.collation = *collation;
    } else if (collation) {
      result_.warnings.push_back(
          fmt::format("column {}.{} is given a collation, but is not a string", table.second, column.name));
    }
    return column;
  }

  // Whether values that differ at the source differ here.
  static bool stays_distinct(const Table& table, const std::vector<int>& columns) {
    return std::all_of(columns.begin(), columns.end(), [&](int index) {
      return !table.columns[index].retyped && is_deterministic(table.columns[index].type.collation);
    });
  }

  void add_index(Table& table, const IndexDescription& described) {
    Index index{0,
                0,
                described.name == kUnnamedPrimaryKey ? table.name + "_pkey" : described.name,
                positions_of(table, described.columns),
                described.unique,
                described.primary,
                described.ordered,
                described.clustered};
    if (index.columns.empty()) return;
    index.unique &= stays_distinct(table, index.columns);
    index.oid = oids_.oid_for({"index", table.schema, table.name, described.name});
    if (described.constraint) index.constraint_oid = oids_.oid_for({"key", table.schema, table.name, described.name});
    table.indexes.push_back(std::move(index));
  }

  void add_table(const TableName& name, const TableDescription& described) {
    Schema* const* schema = find_in(schemas_, name.first);
    if (schema == nullptr) return;
    const auto table = std::make_shared<Table>();
    table->schema = (*schema)->name;
    table->name = name.second;
    table->oid = oids_.oid_for({"table", table->schema, table->name});
    table->kind = described.kind;
    table->source = result_.source;
    table->source_schema = name.first;
    table->comment = described.comment;
    table->view_definition = described.view_definition;
    table->transactional = described.transactional;
    table->row_ids = described.row_ids;
    table->rewritten = described.rewritten;
    for (const ColumnDescription& column : described.columns) table->columns.push_back(column_of(name, column));
    for (const IndexDescription& index : described.indexes) add_index(*table, index);
    table->statistics =
        statistics_for(*table, {find_in(*knowledge_.figures, name), find_in(*knowledge_.samples, name),
                                configured(config_.statistics, name, ""), find_in(*knowledge_.manual, name)});
    (*schema)->tables.emplace(clipped(table->name), table);  // as the parser cuts a long name
    tables_[name] = table.get();
  }

  void add_foreign_keys(Table& table, const TableDescription& described) {
    const auto compares_exactly = [](const Table& owner, const std::vector<int>& columns) {
      return stays_distinct(owner, columns) &&
             std::all_of(columns.begin(), columns.end(), [&](int index) { return owner.columns[index].deterministic; });
    };
    for (const ForeignKeyDescription& key : described.foreign_keys) {
      Table* const* target = find_in(tables_, key.target);
      if (target == nullptr) continue;
      ForeignKey added{oids_.oid_for({"foreign key", table.schema, table.name, key.name}),
                       key.name,
                       positions_of(table, key.columns),
                       (*target)->oid,
                       positions_of(**target, key.target_columns),
                       key.on_update,
                       key.on_delete,
                       key.enforced};
      if (added.columns.empty() || added.columns.size() != added.target_columns.size()) continue;
      added.enforced &= compares_exactly(table, added.columns) && compares_exactly(**target, added.target_columns);
      table.foreign_keys.push_back(std::move(added));
    }
  }

  const SourceConfig& config_;
  const SourceKnowledge& knowledge_;
  const SourceDescription* description_;
  OidRegistry& oids_;
  SourceSchemas result_;
  // By the source's names.
  std::map<std::string, Schema*> schemas_;
  std::map<std::string, Type> types_;
  std::map<TableName, Table*> tables_;
  std::set<const std::string*> used_keys_;
};

}  // namespace

SourceSchemas build_schemas(const std::shared_ptr<const SourceConfig>& config, const SourceKnowledge& knowledge,
                            const std::string& load_error, OidRegistry& oids) {
  SchemaBuilder builder(config, knowledge, oids);
  return knowledge.description ? builder.build() : builder.build_unknown(load_error);
}

}  // namespace sluice
