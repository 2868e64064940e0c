#pragma once

#include <set>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "connectors/system/catalog_view.h"
#include "connectors/system/system_rows.h"

namespace sluice {

// A table that the user sees, with its surroundings.
struct TableInView {
  const CatalogView& view;
  const Schema& schema;
  const Table& table;
};

// Adds rows to a system table. A table may have several makers, or none when Sluice has no objects of its kind.
// Except for those of a Live maker, rows are kept, so they may depend only on the catalog, the user and the database.
struct RowMaker {
  using Once = void (*)(SystemRows& rows, const CatalogView& view);
  using PerSchema = void (*)(SystemRows& rows, const CatalogView& view, const Schema& schema);
  using PerTable = void (*)(SystemRows& rows, const TableInView& in);
  using Live = void (*)(SystemRows& rows, SessionInfo& session);

  std::string_view table;
  std::variant<Once, PerSchema, PerTable, Live> make;
};

std::span<const RowMaker> relation_row_makers();
std::span<const RowMaker> builtin_row_makers();
std::span<const RowMaker> server_row_makers();
std::span<const RowMaker> model_row_makers();
std::span<const RowMaker> information_schema_row_makers();

std::string array_text(const std::set<std::string>& elements);
std::optional<std::string> access_list(const CatalogView& view, const Table& table);  // for relacl

// The unique index that a foreign key refers to, or null.
const Index* referenced_index(const Table& target, const ForeignKey& key);

}  // namespace sluice
