#include "connectors/model/kept_columns.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "catalog/view.h"
#include "core/text/identifier.h"
#include "sql/binder.h"

namespace sluice {
namespace {

using Json = nlohmann::json;

std::string spelling_of(Type type) {
  if (type.detail == nullptr) return type_name_with_typmod(type);
  return quote_identifier(type.detail->schema) + '.' + quote_identifier(type.detail->name) +
         (type.is_array ? "[]" : "");
}

std::string record_of(const Table& view) {
  Json columns = Json::array();
  for (const TableColumn& column : view.columns)
    columns.push_back({column.name, spelling_of(column.type), column.type.collation});
  return Json::array({view.oid, view.view->definition.sql, columns}).dump();
}

}  // namespace

std::vector<TableColumn> KeptColumns::of(const Table& view, const NameResolver& names) const {
  std::vector<TableColumn> columns;
  for (const std::string& text : records_) {
    const Json record = Json::parse(text);
    if (record[0] != view.oid || record[1] != view.view->definition.sql) continue;
    try {
      for (const Json& kept : record[2]) {
        const std::optional<Type> type = type_named(kept[1].get<std::string>(), names);
        if (!type) return {};
        TableColumn& column = columns.emplace_back();
        column.name = kept[0];
        column.type = type->with_collation(kept[2].get<Collation>());
      }
    } catch (const SqlError&) {
      return {};  // the type's schema is gone too
    }
  }
  return columns;
}

void KeptColumns::keep(const Catalog& catalog) {
  std::vector<std::string> records;
  for (const auto& [name, definition] : catalog.config()->model->views) {
    if (!definition.materialized) continue;
    const Table& view = *catalog.find_schema(name.schema)->tables.at(name.name);
    if (!view.columns.empty()) records.push_back(record_of(view));
  }
  if (records == records_) return;
  try {
    store_.save("", kKind, records);
  } catch (const SqlError&) {
    return;
  }
  records_ = std::move(records);
}

}  // namespace sluice
