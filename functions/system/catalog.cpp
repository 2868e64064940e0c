#include "core/error.h"
#include "core/text/ascii.h"
#include "core/text/identifier.h"
#include "functions/kernel/row_kernel.h"
#include "functions/system/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;
using MaybeText = std::optional<std::string>;

std::string type_text(const CatalogInfo& catalog, Oid oid, std::optional<std::int32_t> typmod) {
  return catalog.format_type(oid, typmod).value_or(oid == 0 ? "-" : "???");
}

MaybeText format_type(const Row& row) {
  if (row.is_null(0)) return std::nullopt;
  const auto oid = static_cast<Oid>(row.integer(0));
  const auto typmod = row.is_null(1) ? std::nullopt : std::optional<std::int32_t>(row.integer(1));
  return type_text(catalog_of(row), oid, typmod);
}

std::string type_list(const Row& row) {
  const ArrayView oids = row.array(0);
  std::string list;
  for (std::size_t i = 0; i < oids.size(); ++i) {
    const auto oid = static_cast<Oid>(oids.at(i, row.arena).value_or(Datum()).as<int64_t>());
    list.append(i > 0 ? ", " : "").append(type_text(catalog_of(row), oid, std::nullopt));
  }
  return list;
}

template <ObjectKind Kind>
std::optional<bool> is_visible(Scope& scope, int64_t oid) {
  return catalog_of(scope).is_visible(Kind, oid);
}

template <ObjectKind Kind>
std::optional<int64_t> find_object(Scope& scope, string_view name) {
  if (Kind == ObjectKind::Schema || Kind == ObjectKind::Role)
    return catalog_of(scope).find_object(Kind, single_name(name));
  try {
    return catalog_of(scope).find_object(Kind, name);
  } catch (const SqlError& error) {
    if (error.state() != SqlState::AmbiguousFunction && error.state() != SqlState::InvalidSchemaName) throw;
    return std::nullopt;
  }
}

template <Definition Kind>
MaybeText definition(Scope& scope, int64_t oid) {
  return catalog_of(scope).definition(Kind, oid);
}

MaybeText named_view_definition(Scope& scope, string_view name) {
  return definition<Definition::View>(scope, catalog_of(scope).require_object(ObjectKind::Relation, name));
}

MaybeText index_definition(Scope& scope, int64_t oid, int64_t column, bool pretty) {
  const CatalogInfo& catalog = catalog_of(scope);
  MaybeText whole = catalog.definition(pretty ? Definition::PrettyIndex : Definition::Index, oid);
  if (!whole || column == 0) return whole;
  const MaybeText name = catalog.column_name(oid, static_cast<int>(column));
  return name ? quote_identifier(*name) : "";
}

// The catalog's node trees hold their own text.
string_view expression_text(string_view tree) { return tree; }

std::string role_name(Scope& scope, int64_t oid) {
  return catalog_of(scope).bare_name(ObjectKind::Role, oid).value_or(fmt::format("unknown (OID={})", oid));
}

MaybeText column_comment(Scope& scope, int64_t relation, int64_t column) {
  return catalog_of(scope).comment(relation, static_cast<int>(column));
}
MaybeText any_comment(Scope& scope, int64_t oid) { return column_comment(scope, oid, 0); }
MaybeText object_comment(Scope& scope, int64_t oid, string_view catalog) {
  return (catalog == "pg_class" || catalog == "pg_namespace") ? any_comment(scope, oid) : std::nullopt;
}

MaybeText serial_sequence(Scope& scope, string_view table, string_view column) {
  catalog_of(scope).require_column(catalog_of(scope).require_object(ObjectKind::Relation, table), column);
  return std::nullopt;
}

// For the definitions of triggers, rules, partitions and whatever else the catalog has none of.
Vector no_such_object(const KernelCall& call) { return Vector::constant(Value::null(call.result_type), call.rows); }
bool no_rows(const KernelCall& /*call*/, std::size_t /*row*/, std::uint64_t /*produced*/,
             std::span<VectorBuilder> /*out*/) {
  return false;
}

std::optional<bool> is_publishable(Scope& scope, int64_t relation) {
  return catalog_of(scope).bare_name(ObjectKind::Relation, relation) ? std::optional(false) : std::nullopt;
}

// Tablespaces that come with the server have no location of their own.
string_view tablespace_location(int64_t /*oid*/) { return {}; }

std::optional<bool> index_method_has(int64_t method, string_view property) {
  constexpr int64_t kBtree = 403;
  constexpr int64_t kHash = 405;
  if (method != kBtree && method != kHash) return std::nullopt;
  if (property == "can_exclude") return true;
  for (const string_view of_btree : {"can_order", "can_unique", "can_multi_col", "can_include"}) {
    if (property == of_btree) return method == kBtree;
  }
  return std::nullopt;
}

std::optional<bool> index_has(Scope& scope, int64_t index, string_view property) {
  const std::optional<bool> is_ordered = catalog_of(scope).is_ordered_index(index);
  const std::string name = ascii_lower(property);
  if (!is_ordered || name == "clusterable") return is_ordered;
  return name == "index_scan" || name == "bitmap_scan" || name == "backward_scan" ? std::optional(true) : std::nullopt;
}

// They are all in pg_catalog.
std::optional<bool> operator_class_is_visible(Scope& scope, int64_t oid) {
  return catalog_of(scope).is_operator_class(oid) ? std::optional(true) : std::nullopt;
}

MaybeText describe_object(Scope& scope, int64_t catalog, int64_t oid, int64_t column) {
  return catalog_of(scope).describe_object(catalog, oid, static_cast<int>(column));
}

string_view describe(KeywordCategory category) {
  switch (category) {
    case KeywordCategory::Unreserved: return "unreserved";
    case KeywordCategory::ColumnName: return "unreserved (cannot be function or type name)";
    case KeywordCategory::TypeOrFunctionName: return "reserved (can be function or type name)";
    default: return "reserved";
  }
}

bool list_keywords(const KernelCall& /*call*/, std::size_t /*row*/, std::uint64_t /*produced*/,
                   std::span<VectorBuilder> out) {
  for (const Keyword& keyword : keywords()) {
    const char code = static_cast<char>(keyword.category);
    out[0].append(Datum::of(keyword.word));
    out[1].append(Datum::of(string_view(&code, 1)));
    out[2].append(Datum::of(keyword.bare_label));
    out[3].append(Datum::of(describe(keyword.category)));
    out[4].append(Datum::of(string_view(keyword.bare_label ? "can be bare label" : "requires AS")));
  }
  return false;
}

void list_options(const Row& row, std::span<VectorBuilder> out) {
  const ArrayView options = row.array(0);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Element option = options.at(i, row.arena);
    if (!option) throw SqlError(SqlState::NullValueNotAllowed, "null array element not allowed in this context");
    const auto text = option->as<std::string_view>();
    const std::size_t equals = text.find('=');
    out[0].append(Datum::of(text.substr(0, equals)));
    append_element(equals == std::string_view::npos ? Element() : Datum::of(text.substr(equals + 1)), out[1]);
  }
}

constexpr OutputColumn kOptionColumns[] = {{"option_name", Text}, {"option_value", Text}};
constexpr OutputColumn kKeywordColumns[] = {
    {"word", Text}, {"catcode", Char}, {"barelabel", Bool}, {"catdesc", Text}, {"baredesc", Text}};
constexpr OutputColumn kAncestorColumns[] = {{"relid", RegClass}};
constexpr OutputColumn kPartitionTreeColumns[] = {
    {"relid", RegClass}, {"parentrelid", RegClass}, {"isleaf", Bool}, {"level", Int4}};
constexpr OutputColumn kExtensionColumns[] = {{"name", Name}, {"default_version", Text}, {"comment", Text}};
constexpr OutputColumn kExtensionVersionColumns[] = {
    {"name", Name},        {"version", Text}, {"superuser", Bool},          {"trusted", Bool},
    {"relocatable", Bool}, {"schema", Name},  {"requires", array_of(Name)}, {"comment", Text}};

// A kernel ignores the arguments after its own, such as whether to print prettily.
constexpr Function kFunctions[] = {
    {"format_type", {ObjectId, Int4}, Text, Stable, all_rows<format_type>, SeesNulls},
    {"oidvectortypes", {OidVector}, Text, Stable, strict_rows<type_list>},
    {"pg_table_is_visible", {ObjectId}, Bool, Stable, vectorise<is_visible<ObjectKind::Relation>>},
    {"pg_type_is_visible", {ObjectId}, Bool, Stable, vectorise<is_visible<ObjectKind::Type>>},
    {"pg_function_is_visible", {ObjectId}, Bool, Stable, vectorise<is_visible<ObjectKind::Function>>},
    {"pg_operator_is_visible", {ObjectId}, Bool, Stable, vectorise<is_visible<ObjectKind::Operator>>},
    {"pg_collation_is_visible", {ObjectId}, Bool, Stable, vectorise<is_visible<ObjectKind::Collation>>},
    {"pg_opclass_is_visible", {ObjectId}, Bool, Stable, vectorise<operator_class_is_visible>},
    {"pg_opfamily_is_visible", {ObjectId}, Bool, Stable, vectorise<operator_class_is_visible>},
    {"to_regclass", {Text}, RegClass, Stable, vectorise<find_object<ObjectKind::Relation>>},
    {"to_regtype", {Text}, RegType, Stable, vectorise<find_object<ObjectKind::Type>>},
    {"to_regproc", {Text}, RegProc, Stable, vectorise<find_object<ObjectKind::Function>>},
    {"to_regprocedure", {Text}, RegProcedure, Stable, vectorise<find_object<ObjectKind::Function>>},
    {"to_regoper", {Text}, RegOper, Stable, vectorise<find_object<ObjectKind::Operator>>},
    {"to_regoperator", {Text}, RegOperator, Stable, vectorise<find_object<ObjectKind::Operator>>},
    {"to_regnamespace", {Text}, RegNamespace, Stable, vectorise<find_object<ObjectKind::Schema>>},
    {"to_regrole", {Text}, RegRole, Stable, vectorise<find_object<ObjectKind::Role>>},
    {"pg_get_constraintdef", {ObjectId}, Text, Stable, vectorise<definition<Definition::Constraint>>},
    {"pg_get_constraintdef", {ObjectId, Bool}, Text, Stable, vectorise<definition<Definition::Constraint>>},
    {"pg_get_indexdef", {ObjectId}, Text, Stable, vectorise<definition<Definition::Index>>},
    {"pg_get_indexdef", {ObjectId, Int4, Bool}, Text, Stable, vectorise<index_definition>},
    {"pg_get_viewdef", {ObjectId}, Text, Stable, vectorise<definition<Definition::View>>},
    {"pg_get_viewdef", {ObjectId, Bool}, Text, Stable, vectorise<definition<Definition::View>>},
    {"pg_get_viewdef", {ObjectId, Int4}, Text, Stable, vectorise<definition<Definition::View>>},
    {"pg_get_viewdef", {Text}, Text, Stable, vectorise<named_view_definition>},
    {"pg_get_viewdef", {Text, Bool}, Text, Stable, vectorise<named_view_definition>},
    {"pg_get_function_result", {ObjectId}, Text, Stable, vectorise<definition<Definition::FunctionResult>>},
    {"pg_get_function_arguments", {ObjectId}, Text, Stable, vectorise<definition<Definition::FunctionArguments>>},
    // clang-format off
    {"pg_get_function_identity_arguments", {ObjectId}, Text, Stable,
     vectorise<definition<Definition::FunctionIdentityArguments>>},
    // clang-format on
    {"pg_get_expr", {NodeTree, ObjectId}, Text, Stable, vectorise<expression_text>},
    {"pg_get_expr", {NodeTree, ObjectId, Bool}, Text, Stable, vectorise<expression_text>},
    {"pg_get_userbyid", {ObjectId}, Name, Stable, vectorise<role_name>},
    {"pg_get_serial_sequence", {Text, Text}, Text, Stable, vectorise<serial_sequence>},
    {"pg_options_to_table", {kTextArray}, Record, Stable, whole_set<list_options>, 0, kOptionColumns},
    {"pg_get_keywords", {}, Record, Stable, list_keywords, 0, kKeywordColumns},
    {"col_description", {ObjectId, Int4}, Text, Stable, vectorise<column_comment>},
    {"obj_description", {ObjectId}, Text, Stable, vectorise<any_comment>},
    {"obj_description", {ObjectId, Name}, Text, Stable, vectorise<object_comment>},
    {"pg_relation_is_publishable", {RegClass}, Bool, Stable, vectorise<is_publishable>},
    {"pg_tablespace_location", {ObjectId}, Text, Stable, vectorise<tablespace_location>},
    {"pg_indexam_has_property", {ObjectId, Text}, Bool, Stable, vectorise<index_method_has>},
    {"pg_index_has_property", {RegClass, Text}, Bool, Stable, vectorise<index_has>},
    {"pg_describe_object", {ObjectId, ObjectId, Int4}, Text, Stable, vectorise<describe_object>},
    {"shobj_description", {ObjectId, Name}, Text, Stable, no_such_object},
    {"pg_get_partkeydef", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_partition_constraintdef", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_triggerdef", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_triggerdef", {ObjectId, Bool}, Text, Stable, no_such_object},
    {"pg_get_ruledef", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_ruledef", {ObjectId, Bool}, Text, Stable, no_such_object},
    {"pg_get_functiondef", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_function_sqlbody", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_statisticsobjdef", {ObjectId}, Text, Stable, no_such_object},
    {"pg_get_statisticsobjdef_columns", {ObjectId}, Text, Stable, no_such_object},
    {"pg_conversion_is_visible", {ObjectId}, Bool, Stable, no_such_object},
    {"pg_statistics_obj_is_visible", {ObjectId}, Bool, Stable, no_such_object},
    {"pg_ts_config_is_visible", {ObjectId}, Bool, Stable, no_such_object},
    {"pg_ts_dict_is_visible", {ObjectId}, Bool, Stable, no_such_object},
    {"pg_ts_parser_is_visible", {ObjectId}, Bool, Stable, no_such_object},
    {"pg_ts_template_is_visible", {ObjectId}, Bool, Stable, no_such_object},
    {"pg_get_statisticsobjdef_expressions", {ObjectId}, kTextArray, Stable, no_such_object},
    {"pg_get_replica_identity_index", {RegClass}, RegClass, Stable, no_such_object},
    {"pg_relation_filepath", {RegClass}, Text, Stable, no_such_object},
    {"pg_stat_get_numscans", {ObjectId}, Int8, Stable, no_such_object},
    {"pg_partition_root", {RegClass}, RegClass, Immutable, no_such_object},
    {"pg_partition_ancestors", {RegClass}, RegClass, Volatile, no_rows, 0, kAncestorColumns},
    {"pg_partition_tree", {RegClass}, Record, Volatile, no_rows, 0, kPartitionTreeColumns},
    {"pg_available_extensions", {}, Record, Stable, no_rows, 0, kExtensionColumns},
    {"pg_available_extension_versions", {}, Record, Stable, no_rows, 0, kExtensionVersionColumns},
};

}  // namespace

Family catalog_family() { return {"The catalog", kFunctions}; }

}  // namespace sluice
