#include <algorithm>

#include "connectors/system/builtin_objects.h"
#include "connectors/system/object_ids.h"
#include "connectors/system/row_makers.h"
#include "connectors/system/type_layout.h"
#include "core/collation.h"
#include "core/error.h"
#include "functions/registry.h"

// The rows of pg_catalog that describe types, functions, operators and collations.

namespace sluice {
namespace {

Oid element_oid(Type type) {
  if (type.is_array) return oid_of(type.element());
  if (type.id == TypeId::Name) return oid_of(types::Char);
  if (type.id == TypeId::Int2Vector) return oid_of(types::Int2);
  return type.id == TypeId::OidVector ? oid_of(types::ObjectId) : 0;
}

char type_kind(Type type) {
  if (type.is(TypeId::Enum)) return 'e';
  return info_of(type.id).category == 'P' || type.id == TypeId::Unknown ? 'p' : 'b';
}

char routine_kind(const Function* function) {
  if (function != nullptr && function->is<AccumulatorFactory>()) return 'a';
  return function != nullptr && function->is<WindowKernel>() ? 'w' : 'f';
}

// clang-format off
void set_representation(SystemRows& rows, Type type) {
  const TypeLayout layout = layout_of(type);
  rows.set({{"typlen", layout.length}, {"typbyval", layout.by_value}, {"typalign", layout.alignment},
            {"typstorage", layout.storage}, {"typdelim", ','}, {"typinput", io_function_oid(type, IoFunction::In)},
            {"typoutput", io_function_oid(type, IoFunction::Out)},
            {"typreceive", io_function_oid(type, IoFunction::Receive)},
            {"typsend", io_function_oid(type, IoFunction::Send)}});
}

void add_type(SystemRows& rows, Oid schema, Type type, Oid array_oid) {
  const TypeInfo& info = info_of(type.id);
  rows.add({{"oid", oid_of(type)}, {"typname", catalog_name_of(type)}, {"typnamespace", schema},
            {"typtype", type_kind(type)}, {"typcategory", type.is_array && info.category != 'P' ? 'A' : info.category},
            {"typispreferred", !type.is_array && info.preferred}, {"typelem", element_oid(type)},
            {"typarray", array_oid}, {"typcollation", collation_oid(type)}});
  set_representation(rows, type);
  if (array_oid != 0) add_type(rows, schema, array_of(type), 0);
}

void builtin_pg_type(SystemRows& rows, const CatalogView& /*view*/) {
  for (const TypeInfo& info : builtin_types()) add_type(rows, kCatalogSchemaOid, {info.id}, info.array_oid);
}

void domain_pg_type(SystemRows& rows, const CatalogView& /*view*/) {
  for (const Domain& domain : kDomains) {
    rows.add({{"oid", domain.oid}, {"typname", domain.name}, {"typnamespace", kInformationSchemaOid}, {"typtype", 'd'},
              {"typcategory", info_of(domain.base.id).category}, {"typbasetype", oid_of(domain.base)},
              {"typtypmod", domain.base.typmod}, {"typcollation", collation_oid(domain.base)}});
    set_representation(rows, domain.base);
  }
}

void source_pg_type(SystemRows& rows, const CatalogView& /*view*/, const Schema& schema) {
  for (const Type type : schema.types) add_type(rows, schema.oid, type, type.detail->array_oid);
}

void borrowed_pg_type(SystemRows& rows, const CatalogView& view) {
  for (const auto& [type, schema] : view.borrowed_types()) add_type(rows, schema->oid, type, type.detail->array_oid);
}

void row_pg_type(SystemRows& rows, const TableInView& in) {
  rows.add({{"oid", row_type_counterpart(in.table.oid)}, {"typname", in.table.name}, {"typnamespace", in.schema.oid},
            {"typtype", 'c'}, {"typcategory", 'C'}, {"typrelid", in.table.oid}});
  set_representation(rows, types::Record);
}

void add_labels(SystemRows& rows, Type type) {
  double order = 0;
  for (const std::string& label : type.detail->labels) {
    rows.add({{"oid", kFirstDetailOid + rows.size()}, {"enumtypid", type.detail->oid}, {"enumsortorder", ++order},
              {"enumlabel", label}});
  }
}

void pg_enum(SystemRows& rows, const CatalogView& view) {
  for (const Schema* schema : view.schemas()) {
    for (const Type type : schema->types) add_labels(rows, type);
  }
  for (const auto& entry : view.borrowed_types()) add_labels(rows, entry.first);
}

void set_parameters(SystemRows& rows, const Routine& routine) {
  std::string oids;
  for (const Type parameter : routine.parameters) oids += fmt::format("{} ", oid_of(parameter));
  rows.set({{"pronargs", routine.parameters.size()}, {"proargtypes", oids}});

  std::string names;
  int defaults = 0;
  for (const std::string_view declaration : parameter_declarations(routine)) {
    names.append(names.empty() ? "{" : ",").append(declaration.substr(0, declaration.find('=')));
    defaults += static_cast<int>(declaration.find('=') != std::string_view::npos);
  }
  if (!names.empty()) rows.set({{"proargnames", names + '}'}, {"pronargdefaults", defaults}});
}

void pg_proc(SystemRows& rows, const CatalogView& /*view*/) {
  for (const Routine& routine : builtin_functions()) {
    const Function* function = routine.function;
    const bool variadic = function != nullptr && function->has(Variadic);
    rows.add({{"oid", routine.oid}, {"proname", routine.name}, {"prosrc", routine.name},
              {"prokind", routine_kind(function)}, {"proisstrict", function == nullptr || !function->has(SeesNulls)},
              {"provolatile", "isv"[function != nullptr ? function->volatility : Stable]},
              {"prorettype", oid_of(routine.result)}, {"proretset", returns_set(routine)},
              {"prorows", returns_set(routine) ? 1000.0 : 0.0},
              {"provariadic", variadic ? oid_of(routine.parameters.back()) : 0}});
    set_parameters(rows, routine);
  }
}

void pg_aggregate(SystemRows& rows, const CatalogView& /*view*/) {
  for (const Routine& routine : builtin_functions()) {
    if (routine_kind(routine.function) != 'a') continue;
    const char ordered_kind = routine.function->has(Hypothetical) ? 'h' : 'o';
    rows.add({{"aggfnoid", routine.oid}, {"aggkind", routine.function->has(OrderedSet) ? ordered_kind : 'n'}});
  }
}

void pg_operator(SystemRows& rows, const CatalogView& /*view*/) {
  for (const Routine& routine : builtin_operators()) {
    const bool binary = routine.parameters.size() == 2;
    rows.add({{"oid", routine.oid}, {"oprname", routine.name}, {"oprkind", binary ? 'b' : 'l'},
              {"oprleft", binary ? oid_of(routine.parameters.front()) : 0},
              {"oprright", oid_of(routine.parameters.back())}, {"oprresult", oid_of(routine.result)},
              {"oprcanmerge", routine.name == "="}, {"oprcanhash", routine.name == "="}});
  }
}

void pg_cast(SystemRows& rows, const CatalogView& /*view*/) {
  for (const Family& family : all_families()) {
    for (const Cast& cast : family.casts) {
      rows.add({{"oid", kFirstBuiltinOid + rows.size()}, {"castsource", oid_of(cast.from)},
                {"casttarget", oid_of(cast.to)}, {"castcontext", "iae"[static_cast<int>(cast.context)]},
                {"castmethod", is_relabel(cast.from, cast.to) ? 'b' : 'f'}});
    }
  }
}

void pg_opclass(SystemRows& rows, const CatalogView& /*view*/) {
  for (const TypeInfo& info : builtin_types()) {
    const Oid oid = operator_class_oid({info.id});
    if (oid == 0) continue;
    rows.add({{"oid", oid}, {"opcname", fmt::format("{}_ops", info.name)}, {"opcfamily", oid},
              {"opcintype", info.oid}});
  }
}

void pg_opfamily(SystemRows& rows, const CatalogView& /*view*/) {
  for (const TypeInfo& info : builtin_types()) {
    const Oid oid = operator_class_oid({info.id});
    if (oid != 0) rows.add({{"oid", oid}, {"opfname", fmt::format("{}_ops", info.name)}});
  }
}

void pg_collation(SystemRows& rows, const CatalogView& /*view*/) {
  for (const CollationEntry& entry : builtin_collations()) {
    const char provider = is_icu(entry.collation) ? 'i' : 'c';
    rows.add({{"oid", entry.oid}, {"collname", entry.name}, {"collprovider", entry.name == "default" ? 'd' : provider},
              {"collisdeterministic", is_deterministic(entry.collation)}});
  }
}
// clang-format on

void pg_am(SystemRows& rows, const CatalogView& /*view*/) {
  rows.add({{"oid", kHeapMethodOid}, {"amname", "heap"}, {"amtype", 't'}});
  rows.add({{"oid", kBtreeMethodOid}, {"amname", "btree"}, {"amtype", 'i'}});
  rows.add({{"oid", kHashMethodOid}, {"amname", "hash"}, {"amtype", 'i'}});
}

void pg_language(SystemRows& rows, const CatalogView& /*view*/) {
  rows.add({{"oid", kInternalLanguageOid}, {"lanname", "internal"}});
}

constexpr RowMaker kMakers[] = {
    {"pg_type", builtin_pg_type},   {"pg_type", domain_pg_type},
    {"pg_type", source_pg_type},    {"pg_type", borrowed_pg_type},
    {"pg_type", row_pg_type},       {"pg_enum", pg_enum},
    {"pg_proc", pg_proc},           {"pg_aggregate", pg_aggregate},
    {"pg_operator", pg_operator},   {"pg_cast", pg_cast},
    {"pg_opclass", pg_opclass},     {"pg_opfamily", pg_opfamily},
    {"pg_collation", pg_collation}, {"pg_am", pg_am},
    {"pg_language", pg_language},
};

}  // namespace

std::span<const RowMaker> builtin_row_makers() { return kMakers; }

}  // namespace sluice
