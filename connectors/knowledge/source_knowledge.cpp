#include "connectors/knowledge/source_knowledge.h"

#include <nlohmann/json.hpp>
#include <optional>

#include "catalog/source_url.h"
#include "core/collation.h"
#include "core/error.h"

// Each table is one record, in CBOR. A change to these shapes needs a new format version in state_store.cpp.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

template <>
struct nlohmann::adl_serializer<sluice::Type> {
  static void to_json(json& out, sluice::Type type) {
    out = json::array({sluice::info_of(type.id).oid, type.is_array, type.typmod, sluice::name_of(type.collation)});
  }
  static void from_json(const json& in, sluice::Type& type) {
    type = sluice::builtin_type(in.at(0).get<sluice::Oid>()).value_or(sluice::types::Unknown);
    type.is_array = in.at(1);
    type.typmod = in.at(2);
    type.collation = sluice::find_collation(in.at(3).get<std::string>()).value_or(sluice::Collation::Default);
  }
};

namespace sluice {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeDescription, schema, name, is_enum, labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnDescription, name, type, not_null, native_type, character_set, collation,
                                   binary_order, deterministic, default_expression, comment, user_type, generated,
                                   declaration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IndexDescription, name, columns, unique, primary, constraint, ordered, clustered)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ForeignKeyDescription, name, columns, target, target_columns, on_update, on_delete,
                                   enforced)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableDescription, kind, columns, indexes, foreign_keys, comment, view_definition,
                                   transactional, row_ids, rewritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceDescription, dialect, version, refinements, snapshots, default_schema, schemas,
                                   schemas_are_databases, types, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnFigures, distinct, null_fraction, width, correlation, min, max, common_values,
                                   histogram)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableFigures, rows, pages, analyzed, columns, groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ManualColumnStatistics, distinct, nulls, min, max)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ManualStatistics, rows, columns)

namespace {

using Json = nlohmann::json;

std::string encoded(const Json& value) {
  std::string bytes;
  Json::to_cbor(value, bytes);
  return bytes;
}

template <class Entry>
std::vector<std::string> records_of(const std::map<TableName, Entry>& tables) {
  std::vector<std::string> records;
  records.reserve(tables.size());
  for (const auto& [name, entry] : tables) records.push_back(encoded(Json::array({name.first, name.second, entry})));
  return records;
}

template <class Entry>
std::map<TableName, Entry> tables_of(std::span<const std::string> records) {
  std::map<TableName, Entry> tables;
  for (const std::string& record : records) {
    const Json entry = Json::from_cbor(record);
    entry.at(2).get_to(tables[{entry.at(0).get<std::string>(), entry.at(1).get<std::string>()}]);
  }
  return tables;
}

Json origin_of(const SourceConfig& config) { return Json::array({without_password(config.url), config.schemas}); }

// The last record is the source's own.
std::shared_ptr<const SourceDescription> description_of(std::span<const std::string> records,
                                                        const SourceConfig& config) {
  if (records.empty()) return nullptr;
  const Json header = Json::from_cbor(records.back());
  if (header.at(0) != origin_of(config)) return nullptr;
  auto description = std::make_shared<SourceDescription>(header.at(1).get<SourceDescription>());
  description->tables = tables_of<TableDescription>(records.first(records.size() - 1));
  return description;
}

}  // namespace

SourceKnowledge load_knowledge(StateStore& store, const SourceConfig& config) {
  SourceKnowledge knowledge;
  try {
    knowledge.manual = std::make_shared<ManualFigures>(tables_of<ManualStatistics>(store.load(config.name, "manual")));
    knowledge.samples = std::make_shared<SourceFigures>(tables_of<TableFigures>(store.load(config.name, "samples")));
  } catch (const Json::exception&) {
    throw SqlError(SqlState::IoError, "the state file's records of source {} are damaged", quoted(config.name));
  }
  try {
    knowledge.figures = std::make_shared<SourceFigures>(tables_of<TableFigures>(store.load(config.name, "statistics")));
    knowledge.description = description_of(store.load(config.name, "tables"), config);
  } catch (const Json::exception&) {
    knowledge.description = nullptr;  // the source can tell it again
  }
  return knowledge;
}

void save_knowledge(StateStore& store, const SourceConfig& config, const SourceKnowledge& knowledge,
                    const SourceKnowledge& saved) {
  if (!store.keeps_anything()) return;
  if (knowledge.manual != saved.manual) store.save(config.name, "manual", records_of(*knowledge.manual));
  if (knowledge.samples != saved.samples) store.save(config.name, "samples", records_of(*knowledge.samples));
  if (knowledge.description != saved.description) {
    std::vector<std::string> records = records_of(knowledge.description->tables);
    records.push_back(encoded(Json::array({origin_of(config), *knowledge.description})));
    store.save(config.name, "tables", records);
  }
  if (knowledge.figures != saved.figures) store.save(config.name, "statistics", records_of(*knowledge.figures));
}

}  // namespace sluice
