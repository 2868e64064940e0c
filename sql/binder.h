#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/name_resolver.h"
#include "core/eval_context.h"
#include "sql/bound_query.h"
#include "sql/literals.h"
#include "sql/statement.h"

namespace sluice {

struct BindContext {
  const NameResolver& names;
  const EvalContext& evaluation;
  std::span<const Type> parameter_types = {};  // as declared; Unknown for one that is left to inference
  bool infer_parameters = false;               // whether $n past those is inferred (Parse, PREPARE) or an error
  std::span<const Literal> literals = {};      // of the text that was parsed; with none, no literal is lifted
  // Hints from outside the text, without comment marks. They count as written before its own, and name their targets.
  std::string_view attached_hints = {};
};

BoundQuery bind_query(const QueryStatement& query, const BindContext& context);

Type bind_type(const Syntax& type_name, const BindContext& context);
// A type as SQL spells it ("timestamp(3) with time zone[]"); nullopt when there is none. Throws for bad syntax.
std::optional<Type> type_named(std::string_view text, const NameResolver& names);

// Throws 42P01 when there is none.
TablePtr resolve_table(const TableName& name, const NameResolver& names);

// A query of one row: the arguments of EXECUTE or CALL, cast to `types`. Throws unless there are as many of each.
BoundQuery bind_arguments(const ExecuteStatement& statement, std::span<const Type> types, const BindContext& context);
BoundQuery bind_arguments(const CallStatement& statement, std::span<const Type> types, const BindContext& context);

struct BoundTableDefinition {
  std::vector<TableColumn> columns;
  std::vector<Index> indexes;      // the primary key and the unique constraints, named, without oids
  std::optional<BoundQuery> rows;  // of CREATE TABLE AS and SELECT INTO, unless WITH NO DATA
  bool from_query = false;
};
BoundTableDefinition bind_create_table(const CreateTableStatement& statement, const BindContext& context);

}  // namespace sluice
