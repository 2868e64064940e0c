#include <algorithm>

#include "connectors/driver/description.h"
#include "connectors/system/builtin_objects.h"
#include "connectors/system/object_ids.h"
#include "connectors/system/row_makers.h"
#include "core/collation.h"
#include "core/error.h"
#include "functions/system/type_attributes.h"

namespace sluice {
namespace {

std::string_view yes_or_no(bool answer) { return answer ? "YES" : "NO"; }

// The standard has no materialized views.
bool is_listed(const TableInView& in) { return in.table.kind != TableKind::MaterializedView; }

// A key or a foreign key.
struct Constraint {
  std::string_view name;
  std::string_view kind;
  const std::vector<int>& columns;
  const Table& used_table;  // the one whose rows it constrains or refers to
  const std::vector<int>& used_columns;
  const ForeignKey* foreign_key = nullptr;
};

std::vector<Constraint> constraints_of(const TableInView& in) {
  std::vector<Constraint> constraints;
  for (const Index& index : in.table.indexes) {
    if (index.constraint_oid == 0) continue;
    constraints.push_back(
        {index.name, index.primary ? "PRIMARY KEY" : "UNIQUE", index.columns, in.table, index.columns});
  }
  for (const ForeignKey& key : in.table.foreign_keys) {
    const Table* target = in.view.table_by_oid(key.target_table);
    if (target != nullptr)
      constraints.push_back({key.name, "FOREIGN KEY", key.columns, *target, key.target_columns, &key});
  }
  return constraints;
}

// clang-format off
void add_table(SystemRows& rows, const CatalogView& view, const Table& table) {
  rows.add({{"table_catalog", view.database_name()}, {"table_schema", table.schema}, {"table_name", table.name}});
}

void set_constraint(SystemRows& rows, const TableInView& in, const Constraint& constraint) {
  rows.set({{"constraint_catalog", in.view.database_name()}, {"constraint_schema", in.schema.name},
            {"constraint_name", constraint.name}});
}

std::string data_type_of(Type type) {
  if (type.is_array || type.id == TypeId::Int2Vector || type.id == TypeId::OidVector) return "ARRAY";
  return type.detail != nullptr ? "USER-DEFINED" : type_name(type);
}

void set_type_name(SystemRows& rows, const CatalogView& view, Type type) {
  rows.set({{"udt_catalog", view.database_name()}, {"udt_name", catalog_name_of(type)},
            {"udt_schema", type.detail != nullptr ? std::string_view(type.detail->schema) : "pg_catalog"}});
}

void set_type(SystemRows& rows, const CatalogView& view, Type type) {
  rows.set({{"data_type", data_type_of(type)}});
  set_type_name(rows, view, type);
}

void schemata(SystemRows& rows, const CatalogView& view, const Schema& schema) {
  rows.add({{"catalog_name", view.database_name()}, {"schema_name", schema.name},
            {"schema_owner", view.owner_named(schema.owner).name}});
}

void tables(SystemRows& rows, const TableInView& in) {
  if (!is_listed(in)) return;
  const char* stored_kind = in.table.kind == TableKind::Temporary ? "LOCAL TEMPORARY" : "BASE TABLE";
  add_table(rows, in.view, in.table);
  rows.set({{"table_type", in.view.relation_kind(in.table) == 'v' ? "VIEW" : stored_kind},
            {"is_insertable_into", yes_or_no(is_writable(in.table))}});
}

void views(SystemRows& rows, const TableInView& in) {
  if (in.view.relation_kind(in.table) != 'v') return;
  add_table(rows, in.view, in.table);
  rows.set({{"view_definition", null_if_empty(in.view.view_definition(in.table).value_or(""))}});
}

void columns(SystemRows& rows, const TableInView& in) {
  if (!is_listed(in)) return;
  int position = 0;
  for (const TableColumn& column : listed_columns(in.table)) {
    const Type type = column.type;
    ++position;
    if (!in.view.sees(in.table, column)) continue;
    add_table(rows, in.view, in.table);
    set_type(rows, in.view, type);
    rows.set({{"column_name", column.name}, {"ordinal_position", position}, {"dtd_identifier", position},
              {"column_default", null_if_empty(column.default_expression)},
              {"is_nullable", yes_or_no(!column.not_null)},
              {"character_maximum_length", maximum_characters(type)}, {"character_octet_length", maximum_octets(type)},
              {"numeric_precision", numeric_precision(type)}, {"numeric_precision_radix", numeric_radix(type)},
              {"numeric_scale", numeric_scale(type)}, {"datetime_precision", datetime_precision(type)}});
    if (is_writable(in.table)) rows.set({{"is_updatable", "YES"}});
    if (const std::optional<std::string> fields = interval_fields_text(type)) rows.set({{"interval_type", fields}});
    if (type.collation == Collation::Default) continue;
    rows.set({{"collation_catalog", in.view.database_name()}, {"collation_schema", "pg_catalog"},
              {"collation_name", name_of(type.collation)}});
  }
}

void column_udt_usage(SystemRows& rows, const TableInView& in) {
  for (const TableColumn& column : listed_columns(in.table)) {
    if (!is_listed(in) || !in.view.sees(in.table, column)) continue;
    add_table(rows, in.view, in.table);
    rows.set({{"column_name", column.name}});
    set_type_name(rows, in.view, column.type);
  }
}

void data_type_privileges(SystemRows& rows, const TableInView& in) {
  int position = 0;
  for (const TableColumn& column : listed_columns(in.table)) {
    ++position;
    if (!is_listed(in) || !in.view.sees(in.table, column)) continue;
    rows.add({{"object_catalog", in.view.database_name()}, {"object_schema", in.table.schema},
              {"object_name", in.table.name}, {"object_type", "TABLE"}, {"dtd_identifier", position}});
  }
}

// A row joins that of its array column by the column's dtd_identifier.
void element_types(SystemRows& rows, const TableInView& in) {
  int position = 0;
  for (const TableColumn& column : listed_columns(in.table)) {
    ++position;
    if (!column.type.is_array || !is_listed(in) || !in.view.sees(in.table, column)) continue;
    rows.add({{"object_catalog", in.view.database_name()}, {"object_schema", in.table.schema},
              {"object_name", in.table.name}, {"object_type", "TABLE"}, {"collection_type_identifier", position},
              {"dtd_identifier", fmt::format("a{}", position)}});
    set_type(rows, in.view, column.type.element());
  }
}

void table_constraints(SystemRows& rows, const TableInView& in) {
  for (const Constraint& constraint : constraints_of(in)) {
    add_table(rows, in.view, in.table);
    set_constraint(rows, in, constraint);
    rows.set({{"constraint_type", constraint.kind}});
    if (constraint.kind == "UNIQUE") rows.set({{"nulls_distinct", "YES"}});
  }
}

void key_column_usage(SystemRows& rows, const TableInView& in) {
  for (const Constraint& constraint : constraints_of(in)) {
    const ForeignKey* key = constraint.foreign_key;
    const Index* unique = key != nullptr ? referenced_index(constraint.used_table, *key) : nullptr;
    for (std::size_t position = 0; position < constraint.columns.size(); ++position) {
      add_table(rows, in.view, in.table);
      set_constraint(rows, in, constraint);
      rows.set({{"column_name", in.table.columns[constraint.columns[position]].name},
                {"ordinal_position", position + 1}});
      if (unique == nullptr) continue;
      const auto in_unique = std::find(unique->columns.begin(), unique->columns.end(), key->target_columns[position]);
      rows.set({{"position_in_unique_constraint", in_unique - unique->columns.begin() + 1}});
    }
  }
}

void referential_constraints(SystemRows& rows, const TableInView& in) {
  for (const Constraint& constraint : constraints_of(in)) {
    const ForeignKey* key = constraint.foreign_key;
    if (key == nullptr) continue;
    rows.add({{"update_rule", referential_action_name(key->on_update)},
              {"delete_rule", referential_action_name(key->on_delete)}});
    set_constraint(rows, in, constraint);
    const Index* unique = referenced_index(constraint.used_table, *key);
    if (unique == nullptr || unique->constraint_oid == 0) continue;
    rows.set({{"unique_constraint_catalog", in.view.database_name()},
              {"unique_constraint_schema", constraint.used_table.schema}, {"unique_constraint_name", unique->name}});
  }
}

void constraint_column_usage(SystemRows& rows, const TableInView& in) {
  for (const Constraint& constraint : constraints_of(in)) {
    for (const int column : constraint.used_columns) {
      add_table(rows, in.view, constraint.used_table);
      set_constraint(rows, in, constraint);
      rows.set({{"column_name", constraint.used_table.columns[column].name}});
    }
  }
}

void constraint_table_usage(SystemRows& rows, const TableInView& in) {
  for (const Constraint& constraint : constraints_of(in)) {
    add_table(rows, in.view, constraint.used_table);
    set_constraint(rows, in, constraint);
  }
}

void add_routine(SystemRows& rows, const CatalogView& view, const Routine& routine) {
  rows.add({{"specific_catalog", view.database_name()}, {"specific_schema", "pg_catalog"},
            {"specific_name", fmt::format("{}_{}", routine.name, routine.oid)}});
}

void routines(SystemRows& rows, const CatalogView& view) {
  for (const Routine& routine : builtin_functions()) {
    const bool immutable = routine.function != nullptr && routine.function->volatility == Immutable;
    add_routine(rows, view, routine);
    rows.set({{"routine_catalog", view.database_name()}, {"routine_schema", "pg_catalog"},
              {"routine_name", routine.name}, {"routine_type", "FUNCTION"}, {"data_type", data_type_of(routine.result)},
              {"type_udt_catalog", view.database_name()}, {"type_udt_schema", "pg_catalog"},
              {"type_udt_name", catalog_name_of(routine.result)}, {"routine_body", "EXTERNAL"},
              {"external_language", "INTERNAL"}, {"is_deterministic", yes_or_no(immutable)}});
  }
}

void parameters(SystemRows& rows, const CatalogView& view) {
  for (const Routine& routine : builtin_functions()) {
    int position = 0;
    for (const Type type : routine.parameters) {
      add_routine(rows, view, routine);
      set_type(rows, view, type);
      rows.set({{"ordinal_position", ++position}, {"parameter_mode", "IN"}});
    }
  }
}

void character_sets(SystemRows& rows, const CatalogView& view) {
  rows.add({{"character_set_name", "UTF8"}, {"character_repertoire", "UCS"}, {"form_of_use", "UTF8"},
            {"default_collate_catalog", view.database_name()}});
}

void collation_character_sets(SystemRows& rows, const CatalogView& view) {
  for (const CollationEntry& entry : builtin_collations()) {
    rows.add({{"collation_catalog", view.database_name()}, {"collation_schema", "pg_catalog"},
              {"collation_name", entry.name}, {"character_set_name", "UTF8"}});
  }
}

void collations(SystemRows& rows, const CatalogView& view) {
  for (const CollationEntry& entry : builtin_collations()) {
    rows.add({{"collation_catalog", view.database_name()}, {"collation_schema", "pg_catalog"},
              {"collation_name", entry.name}, {"pad_attribute", "NO PAD"}});
  }
}
// clang-format on

void catalog_name(SystemRows& rows, const CatalogView& view) { rows.add({{"catalog_name", view.database_name()}}); }

void applicable_roles(SystemRows& rows, const CatalogView& view) {
  for (const std::string& role : view.scope().user->roles)
    rows.add({{"grantee", view.user_name()}, {"role_name", role}});
}

void enabled_roles(SystemRows& rows, const CatalogView& view) {
  rows.add({{"role_name", view.user_name()}});
  for (const std::string& role : view.scope().user->roles) rows.add({{"role_name", role}});
}

constexpr RowMaker kMakers[] = {
    {"schemata", schemata},
    {"tables", tables},
    {"views", views},
    {"columns", columns},
    {"column_udt_usage", column_udt_usage},
    {"data_type_privileges", data_type_privileges},
    {"element_types", element_types},
    {"table_constraints", table_constraints},
    {"key_column_usage", key_column_usage},
    {"referential_constraints", referential_constraints},
    {"constraint_column_usage", constraint_column_usage},
    {"constraint_table_usage", constraint_table_usage},
    {"routines", routines},
    {"parameters", parameters},
    {"character_sets", character_sets},
    {"collation_character_set_applicability", collation_character_sets},
    {"collations", collations},
    {"information_schema_catalog_name", catalog_name},
    {"applicable_roles", applicable_roles},
    {"enabled_roles", enabled_roles},
};

}  // namespace

std::span<const RowMaker> information_schema_row_makers() { return kMakers; }

}  // namespace sluice
