#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/grant_index.h"
#include "sql/binder.h"
#include "sql/parser.h"

namespace sluice {

// Every name is that of a table with the columns i (int4), n (numeric), s (text) and d (date).
class AnyTable : public NameResolver {
 public:
  TablePtr find_table(std::string_view /*schema*/, std::string_view name) const override {
    auto table = std::make_shared<Table>();
    table->name = name;
    for (const Field& field :
         {Field{"i", types::Int4}, {"n", types::Numeric}, {"s", types::Text}, {"d", types::Date}}) {
      TableColumn& column = table->columns.emplace_back();
      column.name = field.name;
      column.type = field.type;
    }
    return table;
  }
  std::optional<Type> find_type(std::string_view /*schema*/, std::string_view /*name*/) const override { return {}; }
  bool has_schema(std::string_view /*schema*/) const override { return false; }
  std::string_view database_name() const override { return "test"; }
  const User& user() const override { return *gateway_role(); }
  std::shared_ptr<const NameResolver> as_role(std::string_view /*role*/) const override {
    return std::make_shared<AnyTable>();
  }
};

// The last statement of the text, or the query that it explains.
inline BoundQuery bound(const std::string& text, std::string_view attached_hints = {}) {
  ScannedText scanned;
  scan_literals(text, scanned);
  const Statement last = parse_sql(text).back();
  const Statement& query = last.as<ExplainStatement>() != nullptr ? *last.as<ExplainStatement>()->statement : last;
  return bind_query(*query.as<QueryStatement>(), {AnyTable(), {}, {}, true, scanned.literals, attached_hints});
}

}  // namespace sluice
