#include "sql/binding/writes/table_definition.h"

#include <algorithm>
#include <utility>

#include "sql/binding/types/collations.h"
#include "sql/binding/types/type_names.h"
#include "sql/parsing/deparser.h"

namespace sluice::binding {
namespace {

using pg::Node;
using pg::Nodes;

constexpr std::size_t kMaxColumns = 1600;

std::vector<TableColumn>::iterator find_column(BoundTableDefinition& table, std::string_view name) {
  return std::ranges::find_if(table.columns, [&](const TableColumn& column) { return column.name == name; });
}

TableColumn& add_column(BoundTableDefinition& table, const std::string& name, Type type) {
  if (find_column(table, name) != table.columns.end()) {
    throw SqlError(SqlState::DuplicateColumn, "column {} specified more than once", quoted(name));
  }
  if (table.columns.size() == kMaxColumns)
    throw SqlError(SqlState::TooManyColumns, "tables can have at most {} columns", kMaxColumns);
  if (type.id == TypeId::Record || type.id == TypeId::Unknown || type.id == TypeId::Void) {
    throw SqlError(SqlState::InvalidTableDefinition, "column {} has pseudo-type {}", quoted(name), type_name(type));
  }
  TableColumn& column = table.columns.emplace_back();
  column.name = name;
  column.type = type;
  return column;
}

std::optional<Type> serial_type(const PgQuery__TypeName& name) {
  const std::string_view written = name.n_names == 1 && name.n_array_bounds == 0 ? name.names[0]->string->sval : "";
  if (written == "serial" || written == "serial4") return types::Int4;
  if (written == "bigserial" || written == "serial8") return types::Int8;
  return written == "smallserial" || written == "serial2" ? std::optional(types::Int2) : std::nullopt;
}

class DefinitionBinder {
 public:
  DefinitionBinder(std::string table_name, const NameResolver& names)
      : table_name_(std::move(table_name)), names_(names) {}

  BoundTableDefinition bind(Nodes elements) {
    for (const Node* element : elements) {
      if (element->node_case == PG_QUERY__NODE__NODE_COLUMN_DEF) bind_column(*element->column_def);
      if (element->node_case == PG_QUERY__NODE__NODE_TABLE_LIKE_CLAUSE) copy_columns(*element->table_like_clause);
    }
    for (const Node* element : elements) {
      if (element->node_case != PG_QUERY__NODE__NODE_CONSTRAINT) continue;
      bind_constraint(*element->constraint, pg::names_of({element->constraint->keys, element->constraint->n_keys}));
    }
    return std::move(table_);
  }

 private:
  void bind_column(const PgQuery__ColumnDef& node) {
    const std::optional<Type> serial = serial_type(*node.type_name);
    const Type type = serial ? *serial : resolve_type(*node.type_name, names_);
    add_column(table_, node.colname, node.coll_clause != nullptr ? collated_type(type, *node.coll_clause) : type);
    if (serial) make_identity('d', node.location);
    for (const Node* constraint : Nodes(node.constraints, node.n_constraints))
      bind_constraint(*constraint->constraint, {node.colname});
  }

  void make_identity(char kind, int offset) {
    TableColumn& column = table_.columns.back();
    if (!is_integer(column.type))
      throw SqlError(SqlState::InvalidParameterValue, "identity column type must be smallint, integer, or bigint");
    check_has_no_default(offset);
    column.generated = kind;
    column.not_null = true;
  }

  void check_has_no_default(int offset) const {
    const TableColumn& column = table_.columns.back();
    if (column.generated == 0 && column.default_expression.empty()) return;
    throw SqlError(SqlState::SyntaxError, "multiple default values specified for column {} of table {}",
                   quoted(column.name), quoted(table_name_))
        .at(offset);
  }

  void set_default(const PgQuery__Constraint& node) {
    check_has_no_default(node.location);
    const std::optional<std::string> sql = pg::sql_of(*node.raw_expr);
    if (!sql) throw unsupported("this column default");
    table_.columns.back().default_expression = *sql;
  }

  void copy_columns(const PgQuery__TableLikeClause& node) {
    if (node.options != 0) throw unsupported("LIKE with INCLUDING");
    const TablePtr model = resolve_table(pg::table_name(*node.relation), names_);
    for (const TableColumn& column : model->columns)
      add_column(table_, column.name, column.type).not_null = column.not_null;
  }

  void bind_constraint(const PgQuery__Constraint& node, const std::vector<std::string>& columns) {
    switch (node.contype) {
      case PG_QUERY__CONSTR_TYPE__CONSTR_NULL: break;
      case PG_QUERY__CONSTR_TYPE__CONSTR_NOTNULL: table_.columns.back().not_null = true; break;
      case PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY:
      case PG_QUERY__CONSTR_TYPE__CONSTR_UNIQUE: add_key(node, columns); break;
      case PG_QUERY__CONSTR_TYPE__CONSTR_DEFAULT: set_default(node); break;
      case PG_QUERY__CONSTR_TYPE__CONSTR_IDENTITY:
        if (node.n_options > 0) throw unsupported("an identity column with sequence options").at(node.location);
        make_identity(*node.generated_when, node.location);
        break;
      default: throw unsupported("a constraint other than NOT NULL, DEFAULT, PRIMARY KEY and UNIQUE").at(node.location);
    }
  }

  void add_key(const PgQuery__Constraint& node, const std::vector<std::string>& columns) {
    if (node.deferrable != 0 || node.nulls_not_distinct != 0)
      throw unsupported("a key that is DEFERRABLE or NULLS NOT DISTINCT").at(node.location);
    Index index;
    index.unique = true;
    index.primary = node.contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
    if (index.primary && std::ranges::any_of(table_.indexes, [](const Index& other) { return other.primary; })) {
      throw SqlError(SqlState::InvalidTableDefinition, "multiple primary keys for table {} are not allowed",
                     quoted(table_name_))
          .at(node.location);
    }
    std::string suffix;
    for (const std::string& name : columns) {
      const auto column = find_column(table_, name);
      if (column == table_.columns.end()) {
        throw SqlError(SqlState::UndefinedColumn, "column {} named in key does not exist", quoted(name))
            .at(node.location);
      }
      column->not_null = column->not_null || index.primary;
      index.columns.push_back(static_cast<int>(column - table_.columns.begin()));
      suffix += '_' + name;
    }
    index.name = pg::given(node.conname) ? node.conname : table_name_ + (index.primary ? "_pkey" : suffix + "_key");
    table_.indexes.push_back(std::move(index));
  }

  std::string table_name_;
  const NameResolver& names_;
  BoundTableDefinition table_;
};

}  // namespace

BoundTableDefinition bind_table_elements(const PgQuery__CreateStmt& node, const NameResolver& names) {
  if (node.n_inh_relations > 0 || node.partspec != nullptr || node.of_typename != nullptr) {
    throw unsupported("an inherited, partitioned or typed table");
  }
  return DefinitionBinder(node.relation->relname, names).bind({node.table_elts, node.n_table_elts});
}

BoundTableDefinition table_for_query(const PgQuery__IntoClause& into, BoundQuery rows) {
  if (into.n_col_names > rows.result.size())
    throw SqlError(SqlState::SyntaxError, "too many column names were specified");
  BoundTableDefinition table;
  for (const ResultColumn& column : rows.result) {
    const std::size_t index = table.columns.size();
    add_column(table, index < into.n_col_names ? into.col_names[index]->string->sval : column.name, column.column.type);
  }
  table.from_query = true;
  if (into.skip_data == 0) table.rows = std::move(rows);
  return table;
}

}  // namespace sluice::binding
