#include <algorithm>
#include <cmath>

#include "catalog/statistics.h"
#include "catalog/view.h"
#include "connectors/system/builtin_objects.h"
#include "connectors/system/object_ids.h"
#include "connectors/system/row_makers.h"
#include "connectors/system/type_layout.h"
#include "core/error.h"

// The rows of pg_catalog that describe schemas, tables, and the parts of tables.

namespace sluice {
namespace {

// "1 2" for an int2vector or an oidvector, and "{1,2}" for an array.
template <class Number>
std::string numbers_text(const std::vector<int>& columns, bool as_array, Number number) {
  std::string text;
  for (const int column : columns) {
    if (!text.empty()) text += as_array ? ',' : ' ';
    text += std::to_string(number(column));
  }
  return as_array ? '{' + text + '}' : text;
}

std::string attribute_numbers(const std::vector<int>& columns, bool as_array) {
  return numbers_text(columns, as_array, [](int column) { return column + 1; });
}

std::optional<double> row_estimate(const TableInView& in) {
  const TableStatistics* statistics = in.view.statistics_of(in.table);
  return statistics != nullptr ? statistics->rows : std::nullopt;
}

bool has_row_security(const Table& table) { return table.protection && table.protection->row_security; }

std::optional<std::string> options_of(const Table& table) {
  std::set<std::string> options;
  if (const ViewDefinition* view = table.view ? &table.view->definition : nullptr) {
    if (view->security_barrier) options.insert("security_barrier=true");
    if (view->security_invoker) options.insert("security_invoker=true");
    if (view->refresh_interval.count() > 0)
      options.insert(fmt::format("refresh_interval={}s", view->refresh_interval.count()));
  }
  return options.empty() ? std::nullopt : std::optional(array_text(options));
}

bool has_foreign_key_triggers(const TableInView& in) {
  // psql looks for foreign keys, in either direction, only on a table with triggers, and any unique key may be a
  // target.
  return !in.table.foreign_keys.empty() ||
         std::any_of(in.table.indexes.begin(), in.table.indexes.end(), [](const Index& index) { return index.unique; });
}

void pg_namespace(SystemRows& rows, const CatalogView& view, const Schema& schema) {
  rows.add({{"oid", schema.oid}, {"nspname", schema.name}, {"nspowner", view.owner_named(schema.owner).oid}});
}

void schema_description(SystemRows& rows, const CatalogView& /*view*/, const Schema& schema) {
  constexpr Oid kPgNamespaceOid = 2615;
  if (schema.comment.empty()) return;
  rows.add({{"objoid", schema.oid}, {"classoid", kPgNamespaceOid}, {"description", schema.comment}});
}

// clang-format off
void pg_class(SystemRows& rows, const TableInView& in) {
  const Table& table = in.table;
  const char kind = in.view.relation_kind(table);
  const char persistence = table.kind == TableKind::Temporary ? 't' : 'p';
  const double tuples = row_estimate(in).value_or(-1);
  const TableStatistics* statistics = in.view.statistics_of(table);
  const double pages = statistics != nullptr ? std::min(statistics->pages.value_or(0), 2e9) : 0;
  rows.add({{"oid", table.oid}, {"relname", table.name}, {"relnamespace", in.schema.oid}, {"relkind", kind},
            {"reltype", row_type_counterpart(table.oid)}, {"relam", kind == 'v' ? 0 : kHeapMethodOid},
            {"relpages", std::llround(pages)}, {"reltuples", tuples}, {"relhasindex", !table.indexes.empty()},
            {"relpersistence", persistence}, {"relnatts", listed_columns(table).size()},
            {"relhastriggers", has_foreign_key_triggers(in)}, {"relreplident", kind == 'v' ? 'n' : 'd'},
            {"relowner", in.view.owner_of(table).oid}, {"relrowsecurity", has_row_security(table)},
            {"relacl", access_list(in.view, table)}, {"reloptions", options_of(table)}});
  for (const Index& index : table.indexes) {
    rows.add({{"oid", index.oid}, {"relname", index.name}, {"relnamespace", in.schema.oid}, {"relkind", 'i'},
              {"relam", index.ordered ? kBtreeMethodOid : kHashMethodOid}, {"reltuples", tuples},
              {"relpersistence", persistence}, {"relnatts", index.columns.size()}});
  }
}

void add_attribute(SystemRows& rows, Oid relation, int number, const TableColumn& column) {
  const TypeLayout layout = layout_of(column.type);
  rows.add({{"attrelid", relation}, {"attname", column.name}, {"attnum", number}, {"atttypid", oid_of(column.type)},
            {"atttypmod", column.type.typmod}, {"attndims", column.type.is_array}, {"attlen", layout.length},
            {"attbyval", layout.by_value}, {"attalign", layout.alignment}, {"attstorage", layout.storage},
            {"attcollation", collation_oid(column.type)}});
}

void pg_attribute(SystemRows& rows, const TableInView& in) {
  int number = 0;
  for (const TableColumn& column : listed_columns(in.table)) {
    ++number;
    if (!in.view.sees(in.table, column)) continue;
    add_attribute(rows, in.table.oid, number, column);
    rows.set({{"attnotnull", column.not_null}, {"atthasdef", !column.default_expression.empty()}});
  }
  for (const Index& index : in.table.indexes) {
    number = 0;
    for (const int column : index.columns) add_attribute(rows, index.oid, ++number, in.table.columns[column]);
  }
}

// A pg_node_tree here holds the text that pg_get_expr() gives.
void pg_attrdef(SystemRows& rows, const TableInView& in) {
  int number = 0;
  for (const TableColumn& column : in.table.columns) {
    ++number;
    if (column.default_expression.empty() || !in.view.sees(in.table, column)) continue;
    rows.add({{"oid", kFirstDetailOid + rows.size()}, {"adrelid", in.table.oid}, {"adnum", number},
              {"adbin", column.default_expression}});
  }
}

void pg_description(SystemRows& rows, const TableInView& in) {
  for (std::size_t number = 0; number <= in.table.columns.size(); ++number) {
    const std::string& comment = number == 0 ? in.table.comment : in.table.columns[number - 1].comment;
    if (comment.empty() || (number > 0 && !in.view.sees(in.table, in.table.columns[number - 1]))) continue;
    rows.add({{"objoid", in.table.oid}, {"classoid", kPgClassOid}, {"objsubid", number}, {"description", comment}});
  }
}

void pg_index(SystemRows& rows, const TableInView& in) {
  for (const Index& index : in.table.indexes) {
    const auto per_type = [&](Oid (*oid_for)(Type)) {
      return numbers_text(index.columns, false, [&](int column) { return oid_for(in.table.columns[column].type); });
    };
    rows.add({{"indexrelid", index.oid}, {"indrelid", in.table.oid}, {"indnatts", index.columns.size()},
              {"indnkeyatts", index.columns.size()}, {"indisunique", index.unique}, {"indisprimary", index.primary},
              {"indisclustered", index.clustered}, {"indkey", attribute_numbers(index.columns, false)},
              {"indcollation", per_type(collation_oid)}, {"indclass", per_type(operator_class_oid)},
              {"indoption", numbers_text(index.columns, false, [](int) { return 0; })}});
  }
}

void pg_constraint(SystemRows& rows, const TableInView& in) {
  for (const Index& index : in.table.indexes) {
    if (index.constraint_oid == 0) continue;
    rows.add({{"oid", index.constraint_oid}, {"conname", index.name}, {"connamespace", in.schema.oid},
              {"contype", index.primary ? 'p' : 'u'}, {"conrelid", in.table.oid}, {"conindid", index.oid},
              {"conkey", attribute_numbers(index.columns, true)}, {"confupdtype", ' '}, {"confdeltype", ' '},
              {"confmatchtype", ' '}});
  }
  for (const ForeignKey& key : in.table.foreign_keys) {
    const Table* target = in.view.table_by_oid(key.target_table);
    if (target == nullptr) continue;
    const Index* index = referenced_index(*target, key);
    rows.add({{"oid", key.oid}, {"conname", key.name}, {"connamespace", in.schema.oid}, {"contype", 'f'},
              {"conrelid", in.table.oid}, {"conindid", index != nullptr ? index->oid : 0}, {"confrelid", target->oid},
              {"conkey", attribute_numbers(key.columns, true)},
              {"confkey", attribute_numbers(key.target_columns, true)},
              {"confupdtype", key.on_update}, {"confdeltype", key.on_delete}, {"confmatchtype", 's'}});
  }
}

void pg_tables(SystemRows& rows, const TableInView& in) {
  if (in.view.relation_kind(in.table) != 'r') return;
  rows.add({{"schemaname", in.schema.name}, {"tablename", in.table.name}, {"tableowner", kOwnerName},
            {"hasindexes", !in.table.indexes.empty()}, {"hastriggers", has_foreign_key_triggers(in)},
            {"rowsecurity", has_row_security(in.table)}});
}

void pg_views(SystemRows& rows, const TableInView& in) {
  if (in.view.relation_kind(in.table) != 'v') return;
  rows.add({{"schemaname", in.schema.name}, {"viewname", in.table.name}, {"viewowner", in.view.owner_of(in.table).name},
            {"definition", in.view.view_definition(in.table)}});
}

void pg_indexes(SystemRows& rows, const TableInView& in) {
  for (const Index& index : in.table.indexes) {
    rows.add({{"schemaname", in.schema.name}, {"tablename", in.table.name}, {"indexname", index.name},
              {"indexdef", in.view.index_definition(in.table, index, true)}});
  }
}

// In the statistics views, what only the source could count stays NULL.
bool add_stored_table(SystemRows& rows, const TableInView& in) {
  if (in.table.kind == TableKind::System || in.table.kind == TableKind::View) return false;
  rows.add({{"relid", in.table.oid}, {"schemaname", in.schema.name}, {"relname", in.table.name}});
  return true;
}

void pg_statio_tables(SystemRows& rows, const TableInView& in) { add_stored_table(rows, in); }

void pg_stat_tables(SystemRows& rows, const TableInView& in) {
  if (add_stored_table(rows, in)) rows.set({{"n_live_tup", std::llround(row_estimate(in).value_or(0))}});
}

void pg_stat_indexes(SystemRows& rows, const TableInView& in) {
  for (const Index& index : in.table.indexes) {
    if (add_stored_table(rows, in)) rows.set({{"indexrelid", index.oid}, {"indexrelname", index.name}});
  }
}

void pg_stats(SystemRows& rows, const TableInView& in) {
  if (in.view.statistics_of(in.table) == nullptr) return;
  std::size_t position = 0;
  for (const ColumnStatistics& column : in.table.statistics->columns) {
    rows.add({{"schemaname", in.schema.name}, {"tablename", in.table.name},
              {"attname", in.table.columns[position++].name}, {"null_frac", column.null_fraction},
              {"n_distinct", column.distinct}, {"correlation", column.correlation}});
    if (column.width) rows.set({{"avg_width", std::llround(*column.width)}});
  }
}
// clang-format on

constexpr RowMaker kMakers[] = {
    {"pg_namespace", pg_namespace},
    {"pg_class", pg_class},
    {"pg_attribute", pg_attribute},
    {"pg_attrdef", pg_attrdef},
    {"pg_description", pg_description},
    {"pg_description", schema_description},
    {"pg_index", pg_index},
    {"pg_constraint", pg_constraint},
    {"pg_tables", pg_tables},
    {"pg_views", pg_views},
    {"pg_indexes", pg_indexes},
    {"pg_stat_all_tables", pg_stat_tables},
    {"pg_stat_user_tables", pg_stat_tables},
    {"pg_stat_xact_all_tables", pg_statio_tables},
    {"pg_stat_xact_user_tables", pg_statio_tables},
    {"pg_statio_user_tables", pg_statio_tables},
    {"pg_statio_all_tables", pg_statio_tables},
    {"pg_statio_all_indexes", pg_stat_indexes},
    {"pg_statio_user_indexes", pg_stat_indexes},
    {"pg_stat_all_indexes", pg_stat_indexes},
    {"pg_stat_user_indexes", pg_stat_indexes},
    {"pg_stats", pg_stats},
};

}  // namespace

const Index* referenced_index(const Table& target, const ForeignKey& key) {
  const auto found = std::find_if(target.indexes.begin(), target.indexes.end(), [&](const Index& index) {
    return (index.unique || index.constraint_oid != 0) &&
           std::is_permutation(index.columns.begin(), index.columns.end(), key.target_columns.begin(),
                               key.target_columns.end());
  });
  return found != target.indexes.end() ? &*found : nullptr;
}

std::span<const RowMaker> relation_row_makers() { return kMakers; }

}  // namespace sluice
