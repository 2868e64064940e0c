#include "pushdown/writes/table_definitions.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "algebra/evaluator.h"
#include "algebra/traversal.h"
#include "catalog/type_spelling.h"
#include "core/codec.h"
#include "core/collation.h"
#include "core/error.h"
#include "pushdown/rendering/value_writer.h"
#include "pushdown/writes/stored_values.h"
#include "pushdown/writes/write_text.h"

namespace sluice {
namespace {

// In characters of four bytes, so that a key fits in InnoDB's 3,072 and several columns in its row.
constexpr int kMysqlKeyLength = 255;
constexpr int kMysqlLongestVarchar = 4000;

SourceQuery command(std::string sql) {
  SourceQuery query;
  query.sql = std::move(sql);
  return query;
}

std::string decimal_name(Type type, int most_digits, int most_scale) {
  const int precision = typmod_precision(type.typmod);
  const int scale = typmod_scale(type.typmod);
  const bool fits = precision <= most_digits && scale >= 0 && scale <= std::min(precision, most_scale);
  return fits ? fmt::format("decimal({},{})", precision, scale) : "";
}

// These are empty for a type that the source lacks.
std::string mysql_type(Type type, bool is_key) {
  const int length = type.typmod >= 0 ? typmod_length(type.typmod) : 0;
  switch (type.id) {
    case TypeId::Bool: return "tinyint(1)";
    case TypeId::Int2: return "smallint";
    case TypeId::Int4: return "int";
    case TypeId::Int8: return "bigint";
    case TypeId::Float4: return "float";
    case TypeId::Float8: return "double";
    case TypeId::Numeric: return type.typmod < 0 ? "decimal(65,30)" : decimal_name(type, 65, 30);
    case TypeId::Date: return "date";
    case TypeId::Timestamp: return "datetime(6)";
    case TypeId::TimestampTz: return "timestamp(6)";
    case TypeId::Bytea: return is_key ? fmt::format("varbinary({})", kMysqlKeyLength) : "longblob";
    case TypeId::Json:
    case TypeId::Jsonb: return "json";
    case TypeId::Uuid: return "varchar(36)";
    default: break;
  }
  if (!is_string(type)) return {};
  if (length > 0 && length <= kMysqlLongestVarchar) return fmt::format("varchar({})", length);
  return is_key ? fmt::format("varchar({})", kMysqlKeyLength) : "longtext";
}

std::string sqlite_type(Type type) {
  if (is_integer(type)) return "integer";
  if (is_string(type)) return type.typmod >= 0 ? fmt::format("varchar({})", typmod_length(type.typmod)) : "text";
  switch (type.id) {
    case TypeId::Bool: return "boolean";
    case TypeId::Float4:
    case TypeId::Float8: return "double";
    case TypeId::Numeric: return type.typmod < 0 ? "decimal" : decimal_name(type, 1000, 1000);
    case TypeId::Date: return "date";
    case TypeId::Timestamp: return "timestamp";
    case TypeId::Bytea: return "blob";
    case TypeId::Json:
    case TypeId::Jsonb:
    case TypeId::Uuid: return "text";
    default: return {};
  }
}

std::string native_declaration(const Table& table, int position) {
  const Type type = table.columns[position].type;
  const WriteDialect dialect = write_dialect(*table.source);
  if (dialect == WriteDialect::Postgres) {
    const bool is_known = is_storable(type.id) || (type.detail != nullptr && type.detail->source == table.source->name);
    return is_known ? pushdown::cast_name(type) : "";
  }
  if (type.is_array || type.collation > Collation::C) return {};
  const bool is_key = std::ranges::any_of(table.indexes, [&](const Index& index) {
    return std::ranges::find(index.columns, position) != index.columns.end();
  });
  return dialect == WriteDialect::Sqlite ? sqlite_type(type) : mysql_type(type, is_key);
}

bool is_present_time(const Expr& value) {
  if (value->kind == ExprKind::Cast) return is_present_time(value->arguments.front());
  constexpr std::string_view kNames[] = {"now", "transaction_timestamp", "current_timestamp"};
  return value->kind == ExprKind::Call && value->arguments.empty() &&
         std::ranges::find(kNames, value->function->name) != std::end(kNames);
}

std::string default_sql(const Table& table, int position, const Expr& value, const EvalContext& session) {
  const TableColumn& column = table.columns[position];
  const WriteDialect dialect = write_dialect(*table.source);
  if ((column.type.is(TypeId::TimestampTz) || column.type.is(TypeId::Timestamp)) && is_present_time(value))
    return is_mysql_family(dialect) ? "CURRENT_TIMESTAMP(6)" : "CURRENT_TIMESTAMP";
  if (contains(value,
               [](const Expr& part) { return part->function != nullptr && part->function->volatility != Immutable; }))
    throw unsupported(
        fmt::format("a default at a source that is neither a constant nor now() for a timestamp ({})", column.name));
  const Value constant = evaluate_once(value, {session});
  if (constant.is_null()) return "NULL";
  check_storable(dialect, table, position, constant);
  const Value sent = sent_form(dialect, column, constant);
  const pushdown::ValueWriter writer(pushdown::capabilities_of(*table.source));
  if (dialect == WriteDialect::Postgres) return writer.string_literal(to_text(sent));
  return '(' + (is_float(sent.type()) ? to_text(Value::real(sent.as<double>())) : writer.literal(sent)) + ')';
}

std::string identity_sql(const Table& table, int position) {
  const TableColumn& column = table.columns[position];
  const WriteDialect dialect = write_dialect(*table.source);
  if (dialect == WriteDialect::Postgres)
    return column.generated == 'a' ? " GENERATED ALWAYS AS IDENTITY" : " GENERATED BY DEFAULT AS IDENTITY";
  const auto is_its_key = [&](const Index& index) { return index.primary && index.columns == std::vector{position}; };
  if (column.generated == 'a' || std::ranges::none_of(table.indexes, is_its_key))
    throw unsupported("at this source, an identity column that is GENERATED ALWAYS or is not the primary key");
  return dialect == WriteDialect::Sqlite ? "" : " AUTO_INCREMENT";
}

std::string sql_name(const Table& table) { return WriteText(table).table_name(); }

std::string names_of(std::span<const TablePtr> tables) {
  return absl::StrJoin(tables, ", ", [](std::string* out, const TablePtr& table) { *out += sql_name(*table); });
}

std::vector<SourceQuery> one_for_each(const char* head, std::span<const TablePtr> tables) {
  std::vector<SourceQuery> commands;
  for (const TablePtr& table : tables) commands.push_back(command(head + sql_name(*table)));
  return commands;
}

}  // namespace

void choose_native_types(Table& table) {
  for (int position = 0; position < static_cast<int>(table.columns.size()); ++position) {
    TableColumn& column = table.columns[position];
    column.declaration = native_declaration(table, position);
    column.native_type = column.declaration.substr(0, column.declaration.find('('));
    if (!column.declaration.empty()) continue;
    throw unsupported(
        fmt::format("a column of type {} at source {}", type_name_with_typmod(column.type), quoted(table.source->name)))
        .with_hint(fmt::format("Give column {} another type.", quoted(column.name)));
  }
  table.row_ids = true;
}

std::string table_elements(const Table& table, std::span<const Expr> defaults, const EvalContext& session) {
  const WriteText text(table);
  const pushdown::Capabilities& capabilities = pushdown::capabilities_of(*table.source);
  std::vector<std::string> elements;
  for (int position = 0; position < static_cast<int>(table.columns.size()); ++position) {
    const TableColumn& column = table.columns[position];
    std::string& sql = elements.emplace_back(absl::StrCat(text.name_of(position), " ", column.declaration));
    if (text.dialect() == WriteDialect::Postgres && column.type.collation != Collation::Default)
      absl::StrAppend(&sql, " COLLATE ", capabilities.identifier(name_of(column.type.collation)));
    sql += column.not_null ? " NOT NULL" : " NULL";
    if (column.generated != 0) sql += identity_sql(table, position);
    if (defaults[position])
      absl::StrAppend(&sql, " DEFAULT ", default_sql(table, position, defaults[position], session));
  }
  for (const Index& index : table.indexes) {
    std::vector<std::string> names;
    for (const int column : index.columns) names.push_back(text.name_of(column));
    elements.push_back(absl::StrCat("CONSTRAINT ", capabilities.identifier(index.name),
                                    index.primary ? " PRIMARY KEY (" : " UNIQUE (", absl::StrJoin(names, ", "), ")"));
  }
  const std::string list = absl::StrCat(" (", absl::StrJoin(elements, ", "), ")");
  if (!is_mysql_family(text.dialect())) return list;
  return absl::StrCat(list, " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE ",
                      text.dialect() == WriteDialect::Mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
}

SourceQuery create_statement(const Table& table, const std::string& elements) {
  return command(absl::StrCat("CREATE TABLE ", sql_name(table), elements));
}

Table staging_table(const Table& table) {
  Table staging = table;
  staging.name = table.name == "sluice_staging" ? "sluice_staged" : "sluice_staging";
  return staging;
}

SourceQuery create_staging_statement(const Table& staging, const std::string& elements) {
  return command(absl::StrCat("CREATE TEMPORARY TABLE ", sql_name(staging), elements));
}

SourceQuery create_from_staging_statement(const Table& table, const Table& staging, const std::string& elements) {
  return command(absl::StrCat(create_statement(table, elements).sql, " SELECT * FROM ", sql_name(staging)));
}

std::vector<SourceQuery> drop_statements(std::span<const TablePtr> tables, bool cascade) {
  const WriteDialect dialect = write_dialect(*tables.front()->source);
  if (dialect == WriteDialect::Sqlite) return one_for_each("DROP TABLE ", tables);
  return {command(
      absl::StrCat("DROP TABLE ", names_of(tables), cascade && dialect == WriteDialect::Postgres ? " CASCADE" : ""))};
}

// SQLite has no TRUNCATE, and MySQL's cannot be rolled back.
std::vector<SourceQuery> truncate_statements(std::span<const TablePtr> tables, bool restart_identity) {
  if (write_dialect(*tables.front()->source) == WriteDialect::Postgres)
    return {command(absl::StrCat("TRUNCATE ", names_of(tables), restart_identity ? " RESTART IDENTITY" : ""))};
  const auto has_identity = [](const TablePtr& table) {
    return std::ranges::any_of(table->columns, [](const TableColumn& it) { return it.generated == 'd'; });
  };
  if (restart_identity && std::ranges::any_of(tables, has_identity))
    throw unsupported("RESTART IDENTITY at this source");
  return one_for_each("DELETE FROM ", tables);
}

}  // namespace sluice
