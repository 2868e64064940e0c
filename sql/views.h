#pragma once

#include <functional>
#include <string>
#include <vector>

#include "catalog/model.h"
#include "sql/binder.h"

// The SQL that the model stores: the queries of views, and the expressions of policies and masks.
namespace sluice {

// The query of a view or materialised view of the gateway's, with its owner's rights. Its result is the table's
// columns.
BoundQuery bind_view_query(const TablePtr& view, const BindContext& context);

// A place where stored SQL names a table.
struct TableReference {
  TablePtr table;
  std::size_t offset;
  bool qualified;
  bool aliased;
};
using ReferenceVisitor = std::function<void(const TableReference&)>;

// These bind with the names of `context`, and take each view that they meet for the columns that its table has once
// `visit` returns. Offsets in their errors count from the start of the stored text.
std::vector<TableColumn> describe_view(const ViewDefinition& view, const BindContext& context,
                                       const ReferenceVisitor& visit);
void check_column_names(std::span<const TableColumn> columns);  // throws 42701
// A policy's condition or, with `column`, a mask.
void check_row_expression(const std::string& sql, const LiteralStyle& style, const TablePtr& table,
                          const TableColumn* column, const BindContext& context, const ReferenceVisitor& visit);

// The error with its position moved by `distance`, or without one.
SqlError moved(const SqlError& error, std::optional<int> distance = std::nullopt);

}  // namespace sluice
