#include "pushdown/writes/row_statements.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "catalog/type_spelling.h"
#include "pushdown/capabilities.h"
#include "pushdown/rendering/value_writer.h"
#include "pushdown/writes/mysql_matching.h"
#include "pushdown/writes/stored_values.h"

namespace sluice {
namespace {

using Kind = WriteStatement::Kind;

constexpr char kRowNumber[] = "sluice_rows.column1";

const WrittenColumn* find_written(const std::vector<WrittenColumn>& columns, int column) {
  const auto found = std::ranges::find_if(columns, [&](const WrittenColumn& it) { return it.column == column; });
  return found == columns.end() ? nullptr : &*found;
}

bool takes_default(const WrittenColumn& column, const Batch& rows, std::size_t row) {
  return !column.place ||
         (column.is_default && !rows.columns.empty() && rows.columns[*column.is_default].get<std::int64_t>(row) != 0);
}

class StatementWriter {
 public:
  StatementWriter(const BoundWrite& write, const Batch& rows)
      : write_(write), table_(*write.table), rows_(rows), text_(table_), key_(write.key) {}

  SourceQuery insert(const SourceQuery& conflict) {
    text_.query.parameters = conflict.parameters;
    std::string sql = insert_head(write_);
    const bool has_values = !write_.inserted.empty() || is_mysql_family(text_.dialect());
    sql += has_values ? " VALUES " : " DEFAULT VALUES";
    for (std::size_t row = 0; has_values && row < rows_.rows; ++row) {
      sql += row == 0 ? "(" : ", (";
      for (const WrittenColumn& column : write_.inserted) {
        if (&column != write_.inserted.data()) sql += ", ";
        sql += new_value(column, row);
      }
      sql += ')';
    }
    return finish(absl::StrCat(sql, conflict.sql, returning(Kind::Insert, "0", "")));
  }

  SourceQuery update() {
    const bool is_mysql = is_mysql_family(text_.dialect());
    const bool alone = write_.identity == RowIdentity::WholeRow;
    std::vector<ReadColumn> values;
    std::vector<std::string> settings;
    for (const WrittenColumn& column : write_.updated) {
      if (!column.place && text_.dialect() == WriteDialect::Sqlite && table_.columns[column.column].generated == 's')
        continue;
      const bool is_given = column.place && !alone;
      const std::string value = is_given ? given_column(key_.size() + values.size()) : new_value(column, 0);
      if (is_given) values.push_back({column.column, *column.place});
      settings.push_back(absl::StrCat(is_mysql ? "t." : "", text_.name_of(column.column), " = ", value));
    }
    const std::string set = " SET " + absl::StrJoin(settings, ", ");
    if (alone) return finish(absl::StrCat("UPDATE ", aliased(), set, whole_row()));
    if (is_mysql)
      return finish(
          absl::StrCat("UPDATE ", given_rows(values), " STRAIGHT_JOIN ", aliased(), " ON ", same_key("t."), set));
    const std::string sql =
        absl::StrCat("UPDATE ", aliased(), set, " FROM ", given_rows(values), " WHERE ", same_key("t."));
    return finish(sql + returning(Kind::Update, kRowNumber, "t."));
  }

  SourceQuery remove() {
    const std::string table = text_.table_name();
    if (write_.identity == RowIdentity::WholeRow) return finish(absl::StrCat("DELETE FROM ", table, whole_row()));
    const std::string given = given_rows({});
    if (is_mysql_family(text_.dialect()))
      return finish(
          absl::StrCat("DELETE ", table, " FROM ", given, " STRAIGHT_JOIN ", table, " ON ", same_key(table + '.')));
    if (text_.dialect() == WriteDialect::Postgres) {
      return finish(absl::StrCat("DELETE FROM ", aliased(), " USING ", given, " WHERE ", same_key("t."),
                                 returning(Kind::Delete, kRowNumber, "t.")));
    }
    std::vector<std::string> own;
    std::vector<std::string> sent;
    for (const ReadColumn& part : key_) {
      sent.push_back(given_column(own.size()));
      own.push_back(text_.name_of(part.column));
    }
    return finish(absl::StrCat("DELETE FROM ", table, " WHERE (", absl::StrJoin(own, ", "), ") IN (SELECT ",
                               absl::StrJoin(sent, ", "), " FROM ", given, ")"));
  }

  SourceQuery select(std::span<const int> columns, const char* suffix) {
    if (write_.identity == RowIdentity::WholeRow)
      return finish(
          absl::StrCat("SELECT ", text_.result_list("0", "", columns), " FROM ", text_.table_name(), whole_row()));
    const char* join = is_mysql_family(text_.dialect()) ? " STRAIGHT_JOIN " : " CROSS JOIN ";
    return finish(absl::StrCat("SELECT ", text_.result_list(kRowNumber, "t.", columns), " FROM ", given_rows({}), join,
                               aliased(), " WHERE ", same_key("t."), suffix));
  }

  void follow_update() {
    for (ReadColumn& part : key_) {
      const WrittenColumn* written = find_written(write_.updated, part.column);
      if (written != nullptr && !written->place)
        throw unsupported("RETURNING a row whose identifying column is set to DEFAULT");
      if (written != nullptr) part.place = written->place.value_or(0);
    }
  }

  // By the primary key, of which a missing part must be the number that MySQL has just generated.
  SourceQuery select_inserted(std::span<const int> columns) {
    const auto key = std::ranges::find_if(table_.indexes, [](const Index& index) { return index.primary; });
    if (key == table_.indexes.end()) throw unsupported("INSERT ... RETURNING on a MySQL table without a primary key");
    std::vector<std::string> terms;
    for (const int column : key->columns) {
      const WrittenColumn* written = find_written(write_.inserted, column);
      const bool is_given = written != nullptr && !takes_default(*written, rows_, 0);
      if (!is_given && table_.columns[column].generated != 'd')
        throw unsupported("INSERT ... RETURNING on a MySQL table whose key comes from a default");
      terms.push_back(absl::StrCat(
          text_.name_of(column), " = ",
          is_given ? as_mysql_column(table_.columns[column], new_value(*written, 0)) : "LAST_INSERT_ID()"));
    }
    return finish(absl::StrCat("SELECT ", text_.result_list("0", "", columns), " FROM ", text_.table_name(), " WHERE ",
                               absl::StrJoin(terms, " AND ")));
  }

 private:
  SourceQuery finish(std::string sql) {
    text_.query.sql = std::move(sql);
    text_.query.reusable = true;
    text_.query.expected_rows = static_cast<double>(rows_.rows);
    return std::move(text_.query);
  }

  std::string aliased() const { return text_.table_name() + " AS t"; }
  static std::string given_column(std::size_t index) { return absl::StrCat("sluice_rows.column", index + 2); }

  std::string returning(Kind kind, const std::string& number, const std::string& qualifier) {
    if (!write_.returning || !returns_rows(write_, kind)) return {};
    return " RETURNING " + text_.result_list(number, qualifier, write_.returning->stored);
  }

  Value value_at(const ReadColumn& part, std::size_t row) const {
    return rows_.columns.empty() ? Value() : rows_.columns[part.place].value(row);
  }

  std::string bind_key(const ReadColumn& part, std::size_t row) { return text_.bind(part.column, value_at(part, row)); }

  std::string bind_stored(const ReadColumn& part, std::size_t row) {
    const Value value = value_at(part, row);
    if (!rows_.columns.empty()) check_storable(text_.dialect(), table_, part.column, value);
    return text_.bind(part.column, value);
  }

  std::string new_value(const WrittenColumn& column, std::size_t row) {
    if (takes_default(column, rows_, row)) return text_.default_of(column.column);
    return bind_stored({column.column, column.place.value_or(0)}, row);
  }

  // PostgreSQL cannot tell the type of these from a list of VALUES.
  std::string cast_for(const TableColumn& column) const {
    if (text_.dialect() != WriteDialect::Postgres || (!column.retyped && is_storable(column.type.id))) return {};
    return "::" + (column.retyped ? pushdown::capabilities_of(*table_.source).identifier(column.native_type)
                                  : pushdown::cast_name(column.type));
  }

  // A table of each row's number, key and `values`.
  std::string given_rows(const std::vector<ReadColumn>& values) {
    const bool is_mysql = is_mysql_family(text_.dialect());
    std::string sql = is_mysql ? "(" : "(VALUES ";
    for (std::size_t row = 0; row < rows_.rows; ++row) {
      std::size_t items = 0;
      const auto add = [&](const std::string& item) {
        absl::StrAppend(&sql, items++ == 0 ? "" : ", ", item);
        if (is_mysql && row == 0) absl::StrAppend(&sql, " AS column", items);
      };
      if (row > 0) sql += is_mysql ? " UNION ALL " : ", ";
      sql += is_mysql ? "SELECT " : "(";
      add(std::to_string(row));
      for (const ReadColumn& part : key_) add(bind_key(part, row) + cast_for(table_.columns[part.column]));
      for (const ReadColumn& part : values) add(bind_stored(part, row) + cast_for(table_.columns[part.column]));
      if (!is_mysql) sql += ')';
    }
    return sql + ") AS sluice_rows";
  }

  // The source's own equality will do, since a key that was read from a row equals that of no other.
  std::string same_key(const std::string& qualifier) const {
    std::vector<std::string> terms;
    for (const ReadColumn& part : key_) {
      const TableColumn& column = table_.columns[part.column];
      const std::string name = qualifier + text_.name_of(part.column);
      const std::string value = given_column(terms.size());
      if (!is_mysql_family(text_.dialect())) {
        terms.push_back(absl::StrCat(name, " = ", value));
      } else if (column.native_type == "bit" || is_float(column.type)) {
        terms.push_back(mysql_same_value(column, name, value));
      } else {
        terms.push_back(absl::StrCat(name, " = ", as_mysql_column(column, value)));
      }
    }
    return absl::StrJoin(terms, " AND ");
  }

  std::string whole_row() {
    std::vector<std::string> terms;
    for (const ReadColumn& part : key_) {
      terms.push_back(mysql_same_value(table_.columns[part.column], text_.name_of(part.column), bind_key(part, 0)));
    }
    return absl::StrCat(" WHERE ", absl::StrJoin(terms, " AND "), " LIMIT 1");
  }

  const BoundWrite& write_;
  const Table& table_;
  const Batch& rows_;
  WriteText text_;
  std::vector<ReadColumn> key_;
};

std::string column_list(const BoundWrite& write, const WriteText& text) {
  std::vector<std::string> names;
  for (const WrittenColumn& column : write.inserted) names.push_back(text.name_of(column.column));
  return absl::StrCat(" (", absl::StrJoin(names, ", "), ")");
}

}  // namespace

bool returns_rows(const BoundWrite& write, Kind kind) {
  const WriteDialect dialect = write_dialect(*write.table->source);
  return dialect == WriteDialect::Postgres || (kind == Kind::Insert && dialect != WriteDialect::Mysql);
}

std::size_t rows_per_statement(const BoundWrite& write, Kind kind, std::size_t wanted) {
  constexpr std::size_t kRoomForConflictClause = 1000;
  const bool one_by_one = kind == Kind::Insert
                              ? write.inserted.empty() || (write.returning && !returns_rows(write, kind))
                              : write.identity == RowIdentity::WholeRow;
  if (one_by_one) return 1;
  const std::size_t values = kind == Kind::Insert ? write.inserted.size() : write.key.size() + write.updated.size();
  const std::size_t limit = pushdown::capabilities_of(*write.table->source).limits.parameters;
  if (limit == 0) return wanted;
  return std::clamp<std::size_t>((limit - std::min(limit, kRoomForConflictClause)) / values, 1, wanted);
}

std::string insert_head(const BoundWrite& write) {
  const WriteText text(*write.table);
  std::string sql = "INSERT INTO " + text.table_name();
  if (write.conflict && write.conflict->at_source) sql += " AS t";
  if (!write.inserted.empty() || is_mysql_family(text.dialect())) sql += column_list(write, text);
  const auto is_identity = [&](const WrittenColumn& it) { return write.table->columns[it.column].generated == 'a'; };
  return std::ranges::any_of(write.inserted, is_identity) ? sql + " OVERRIDING SYSTEM VALUE" : sql;
}

SourceQuery insert_statement(const BoundWrite& write, const Batch& rows, const SourceQuery& conflict) {
  return StatementWriter(write, rows).insert(conflict);
}

SourceQuery update_statement(const BoundWrite& write, const Batch& rows) {
  return StatementWriter(write, rows).update();
}

SourceQuery delete_statement(const BoundWrite& write, const Batch& rows) {
  return StatementWriter(write, rows).remove();
}

bool can_copy(const BoundWrite& write) {
  const Table& table = *write.table;
  return write_dialect(*table.source) == WriteDialect::Postgres && table.row_ids && !table.rewritten &&
         !write.returning && !(write.conflict && write.conflict->at_source) && !write.inserted.empty() &&
         std::ranges::none_of(write.inserted, [](const WrittenColumn& it) { return it.is_default.has_value(); });
}

SourceQuery copy_statement(const BoundWrite& write) {
  WriteText text(*write.table);
  text.query.sql = absl::StrCat("COPY ", text.table_name(), column_list(write, text), " FROM STDIN");
  return text.query;
}

SourceQuery lock_statement(const BoundWrite& write, const Batch& rows) {
  std::vector<int> columns;
  for (const ReadColumn& part : write.version) columns.push_back(part.column);
  if (write_dialect(*write.table->source) != WriteDialect::Postgres)
    return StatementWriter(write, rows).select(columns, " FOR UPDATE");
  return StatementWriter(write, rows)
      .select(columns, write.kind == Kind::Delete ? " FOR UPDATE OF t" : " FOR NO KEY UPDATE OF t");
}

SourceQuery lock_table_statement(const Table& table) {
  WriteText text(table);
  text.query.sql =
      absl::StrCat("SELECT ", text.result_list("COUNT(*)", "", {}), " FROM ", text.table_name(), " FOR UPDATE");
  return text.query;
}

SourceQuery read_back_statement(const BoundWrite& write, Kind kind, const Batch& rows) {
  const std::vector<int> columns = write.returning ? write.returning->stored : std::vector<int>();
  StatementWriter writer(write, rows);
  if (kind == Kind::Insert) return writer.select_inserted(columns);
  if (kind == Kind::Update) writer.follow_update();
  return writer.select(columns, "");
}

}  // namespace sluice
