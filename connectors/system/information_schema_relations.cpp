#include "connectors/system/relation_definitions.h"

namespace sluice {
namespace {

// clang-format off
constexpr RelationDefinition kRelations[] = {
    {13507, "_pg_foreign_data_wrappers", 'v', "oid oid, fdwowner oid, fdwoptions text[], "
     "foreign_data_wrapper_catalog name, foreign_data_wrapper_name name, authorization_identifier name, "
     "foreign_data_wrapper_language character_data"},
    {13519, "_pg_foreign_servers", 'v', "oid oid, srvoptions text[], foreign_server_catalog name, "
     "foreign_server_name name, foreign_data_wrapper_catalog name, foreign_data_wrapper_name name, "
     "foreign_server_type character_data, foreign_server_version character_data, authorization_identifier name"},
    {13498, "_pg_foreign_table_columns", 'v', "nspname name, relname name, attname name, attfdwoptions text[]"},
    {13532, "_pg_foreign_tables", 'v', "foreign_table_catalog name, foreign_table_schema name, "
     "foreign_table_name name, ftoptions text[], foreign_server_catalog name, foreign_server_name name, "
     "authorization_identifier name"},
    {13545, "_pg_user_mappings", 'v', "oid oid, umoptions text[], umuser oid, authorization_identifier name, "
     "foreign_server_catalog name, foreign_server_name name, srvowner name"},
    {13241, "administrable_role_authorizations", 'v', "grantee name, role_name name, is_grantable yes_or_no"},
    {13236, "applicable_roles", 'v', "grantee name, role_name name, is_grantable yes_or_no=NO"},
    {13245, "attributes", 'v', "udt_catalog name, udt_schema name, udt_name name, attribute_name name, "
     "ordinal_position int4, attribute_default varchar, is_nullable yes_or_no, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, character_set_catalog name, "
     "character_set_schema name, character_set_name name, collation_catalog name, collation_schema name, "
     "collation_name name, numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, "
     "datetime_precision int4, interval_type varchar, interval_precision int4, attribute_udt_catalog name, "
     "attribute_udt_schema name, attribute_udt_name name, scope_catalog name, scope_schema name, scope_name name, "
     "maximum_cardinality int4, dtd_identifier name, is_derived_reference_attribute yes_or_no"},
    {13250, "character_sets", 'v', "character_set_catalog name, character_set_schema name, character_set_name name, "
     "character_repertoire name, form_of_use name, default_collate_catalog name, default_collate_schema name, "
     "default_collate_name name"},
    {13255, "check_constraint_routine_usage", 'v', "constraint_catalog name, constraint_schema name, "
     "constraint_name name, specific_catalog name, specific_schema name, specific_name name"},
    {13260, "check_constraints", 'v', "constraint_catalog name, constraint_schema name, constraint_name name, "
     "check_clause varchar"},
    {13270, "collation_character_set_applicability", 'v', "collation_catalog name, collation_schema name, "
     "collation_name name, character_set_catalog name, character_set_schema name, character_set_name name"},
    {13265, "collations", 'v', "collation_catalog name, collation_schema name, collation_name name, "
     "pad_attribute varchar"},
    {13275, "column_column_usage", 'v', "table_catalog name, table_schema name, table_name name, column_name name, "
     "dependent_column name"},
    {13280, "column_domain_usage", 'v', "domain_catalog name, domain_schema name, domain_name name, "
     "table_catalog name, table_schema name, table_name name, column_name name"},
    {13503, "column_options", 'v', "table_catalog name, table_schema name, table_name name, column_name name, "
     "option_name name, option_value varchar"},
    {13285, "column_privileges", 'v', "grantor name, grantee name, table_catalog name, table_schema name, "
     "table_name name, column_name name, privilege_type varchar, is_grantable yes_or_no=NO"},
    {13290, "column_udt_usage", 'v', "udt_catalog name, udt_schema name, udt_name name, table_catalog name, "
     "table_schema name, table_name name, column_name name"},
    {13295, "columns", 'v', "table_catalog name, table_schema name, table_name name, column_name name, "
     "ordinal_position int4, column_default varchar, is_nullable yes_or_no, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, numeric_precision int4, "
     "numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, interval_type varchar, "
     "interval_precision int4, character_set_catalog name, character_set_schema name, character_set_name name, "
     "collation_catalog name, collation_schema name, collation_name name, domain_catalog name, domain_schema name, "
     "domain_name name, udt_catalog name, udt_schema name, udt_name name, scope_catalog name, scope_schema name, "
     "scope_name name, maximum_cardinality int4, dtd_identifier name, is_self_referencing yes_or_no=NO, "
     "is_identity yes_or_no=NO, identity_generation varchar, identity_start varchar, identity_increment varchar, "
     "identity_maximum varchar, identity_minimum varchar, identity_cycle yes_or_no=NO, is_generated varchar=NEVER, "
     "generation_expression varchar, is_updatable yes_or_no=NO"},
    {13300, "constraint_column_usage", 'v', "table_catalog name, table_schema name, table_name name, "
     "column_name name, constraint_catalog name, constraint_schema name, constraint_name name"},
    {13305, "constraint_table_usage", 'v', "table_catalog name, table_schema name, table_name name, "
     "constraint_catalog name, constraint_schema name, constraint_name name"},
    {13488, "data_type_privileges", 'v', "object_catalog name, object_schema name, object_name name, "
     "object_type character_data, dtd_identifier name"},
    {13310, "domain_constraints", 'v', "constraint_catalog name, constraint_schema name, constraint_name name, "
     "domain_catalog name, domain_schema name, domain_name name, is_deferrable yes_or_no=NO, "
     "initially_deferred yes_or_no=NO"},
    {13315, "domain_udt_usage", 'v', "udt_catalog name, udt_schema name, udt_name name, domain_catalog name, "
     "domain_schema name, domain_name name"},
    {13320, "domains", 'v', "domain_catalog name, domain_schema name, domain_name name, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, character_set_catalog name, "
     "character_set_schema name, character_set_name name, collation_catalog name, collation_schema name, "
     "collation_name name, numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, "
     "datetime_precision int4, interval_type varchar, interval_precision int4, domain_default varchar, "
     "udt_catalog name, udt_schema name, udt_name name, scope_catalog name, scope_schema name, scope_name name, "
     "maximum_cardinality int4, dtd_identifier name"},
    {13493, "element_types", 'v', "object_catalog name, object_schema name, object_name name, object_type varchar, "
     "collection_type_identifier name, data_type varchar, character_maximum_length int4, "
     "character_octet_length int4, character_set_catalog name, character_set_schema name, character_set_name name, "
     "collation_catalog name, collation_schema name, collation_name name, numeric_precision int4, "
     "numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, interval_type varchar, "
     "interval_precision int4, domain_default varchar, udt_catalog name, udt_schema name, udt_name name, "
     "scope_catalog name, scope_schema name, scope_name name, maximum_cardinality int4, dtd_identifier name"},
    {13325, "enabled_roles", 'v', "role_name name"},
    {13511, "foreign_data_wrapper_options", 'v', "foreign_data_wrapper_catalog name, "
     "foreign_data_wrapper_name name, option_name name, option_value varchar"},
    {13515, "foreign_data_wrappers", 'v', "foreign_data_wrapper_catalog name, foreign_data_wrapper_name name, "
     "authorization_identifier name, library_name varchar, foreign_data_wrapper_language varchar"},
    {13524, "foreign_server_options", 'v', "foreign_server_catalog name, foreign_server_name name, "
     "option_name name, option_value varchar"},
    {13528, "foreign_servers", 'v', "foreign_server_catalog name, foreign_server_name name, "
     "foreign_data_wrapper_catalog name, foreign_data_wrapper_name name, foreign_server_type varchar, "
     "foreign_server_version varchar, authorization_identifier name"},
    {13537, "foreign_table_options", 'v', "foreign_table_catalog name, foreign_table_schema name, "
     "foreign_table_name name, option_name name, option_value varchar"},
    {13541, "foreign_tables", 'v', "foreign_table_catalog name, foreign_table_schema name, foreign_table_name name, "
     "foreign_server_catalog name, foreign_server_name name"},
    {13227, "information_schema_catalog_name", 'v', "catalog_name name"},
    {13329, "key_column_usage", 'v', "constraint_catalog name, constraint_schema name, constraint_name name, "
     "table_catalog name, table_schema name, table_name name, column_name name, ordinal_position int4, "
     "position_in_unique_constraint int4"},
    {13334, "parameters", 'v', "specific_catalog name, specific_schema name, specific_name name, "
     "ordinal_position int4, parameter_mode varchar, is_result yes_or_no=NO, as_locator yes_or_no=NO, "
     "parameter_name name, data_type varchar, character_maximum_length int4, character_octet_length int4, "
     "character_set_catalog name, character_set_schema name, character_set_name name, collation_catalog name, "
     "collation_schema name, collation_name name, numeric_precision int4, numeric_precision_radix int4, "
     "numeric_scale int4, datetime_precision int4, interval_type varchar, interval_precision int4, udt_catalog name, "
     "udt_schema name, udt_name name, scope_catalog name, scope_schema name, scope_name name, "
     "maximum_cardinality int4, dtd_identifier name, parameter_default varchar"},
    {13339, "referential_constraints", 'v', "constraint_catalog name, constraint_schema name, constraint_name name, "
     "unique_constraint_catalog name, unique_constraint_schema name, unique_constraint_name name, "
     "match_option varchar=NONE, update_rule varchar, delete_rule varchar"},
    {13344, "role_column_grants", 'v', "grantor name, grantee name, table_catalog name, table_schema name, "
     "table_name name, column_name name, privilege_type varchar, is_grantable yes_or_no=NO"},
    {13358, "role_routine_grants", 'v', "grantor name, grantee name, specific_catalog name, specific_schema name, "
     "specific_name name, routine_catalog name, routine_schema name, routine_name name, privilege_type varchar, "
     "is_grantable yes_or_no"},
    {13421, "role_table_grants", 'v', "grantor name, grantee name, table_catalog name, table_schema name, "
     "table_name name, privilege_type varchar, is_grantable yes_or_no=NO, with_hierarchy yes_or_no"},
    {13450, "role_udt_grants", 'v', "grantor name, grantee name, udt_catalog name, udt_schema name, udt_name name, "
     "privilege_type varchar, is_grantable yes_or_no"},
    {13459, "role_usage_grants", 'v', "grantor name, grantee name, object_catalog name, object_schema name, "
     "object_name name, object_type varchar, privilege_type varchar, is_grantable yes_or_no"},
    {13348, "routine_column_usage", 'v', "specific_catalog name, specific_schema name, specific_name name, "
     "routine_catalog name, routine_schema name, routine_name name, table_catalog name, table_schema name, "
     "table_name name, column_name name"},
    {13353, "routine_privileges", 'v', "grantor name, grantee name, specific_catalog name, specific_schema name, "
     "specific_name name, routine_catalog name, routine_schema name, routine_name name, privilege_type varchar, "
     "is_grantable yes_or_no"},
    {13362, "routine_routine_usage", 'v', "specific_catalog name, specific_schema name, specific_name name, "
     "routine_catalog name, routine_schema name, routine_name name"},
    {13367, "routine_sequence_usage", 'v', "specific_catalog name, specific_schema name, specific_name name, "
     "routine_catalog name, routine_schema name, routine_name name, sequence_catalog name, sequence_schema name, "
     "sequence_name name"},
    {13372, "routine_table_usage", 'v', "specific_catalog name, specific_schema name, specific_name name, "
     "routine_catalog name, routine_schema name, routine_name name, table_catalog name, table_schema name, "
     "table_name name"},
    {13377, "routines", 'v', "specific_catalog name, specific_schema name, specific_name name, routine_catalog name, "
     "routine_schema name, routine_name name, routine_type varchar, module_catalog name, module_schema name, "
     "module_name name, udt_catalog name, udt_schema name, udt_name name, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, character_set_catalog name, "
     "character_set_schema name, character_set_name name, collation_catalog name, collation_schema name, "
     "collation_name name, numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, "
     "datetime_precision int4, interval_type varchar, interval_precision int4, type_udt_catalog name, "
     "type_udt_schema name, type_udt_name name, scope_catalog name, scope_schema name, scope_name name, "
     "maximum_cardinality int4, dtd_identifier name, routine_body varchar, routine_definition varchar, "
     "external_name varchar, external_language varchar, parameter_style varchar, is_deterministic yes_or_no, "
     "sql_data_access varchar, is_null_call yes_or_no, sql_path varchar, schema_level_routine yes_or_no, "
     "max_dynamic_result_sets int4, is_user_defined_cast yes_or_no, is_implicitly_invocable yes_or_no, "
     "security_type varchar, to_sql_specific_catalog name, to_sql_specific_schema name, to_sql_specific_name name, "
     "as_locator yes_or_no=NO, created timestamptz, last_altered timestamptz, new_savepoint_level yes_or_no, "
     "is_udt_dependent yes_or_no=NO, result_cast_from_data_type varchar, result_cast_as_locator yes_or_no, "
     "result_cast_char_max_length int4, result_cast_char_octet_length int4, result_cast_char_set_catalog name, "
     "result_cast_char_set_schema name, result_cast_char_set_name name, result_cast_collation_catalog name, "
     "result_cast_collation_schema name, result_cast_collation_name name, result_cast_numeric_precision int4, "
     "result_cast_numeric_precision_radix int4, result_cast_numeric_scale int4, result_cast_datetime_precision int4, "
     "result_cast_interval_type varchar, result_cast_interval_precision int4, result_cast_type_udt_catalog name, "
     "result_cast_type_udt_schema name, result_cast_type_udt_name name, result_cast_scope_catalog name, "
     "result_cast_scope_schema name, result_cast_scope_name name, result_cast_maximum_cardinality int4, "
     "result_cast_dtd_identifier name"},
    {13382, "schemata", 'v', "catalog_name name, schema_name name, schema_owner name, "
     "default_character_set_catalog name, default_character_set_schema name, default_character_set_name name, "
     "sql_path varchar"},
    {13386, "sequences", 'v', "sequence_catalog name, sequence_schema name, sequence_name name, data_type varchar, "
     "numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, start_value varchar, "
     "minimum_value varchar, maximum_value varchar, increment varchar, cycle_option yes_or_no"},
    {13391, "sql_features", 'r', "feature_id character_data, feature_name character_data, "
     "sub_feature_id character_data, sub_feature_name character_data, is_supported yes_or_no, "
     "is_verified_by character_data, comments character_data"},
    {13396, "sql_implementation_info", 'r', "implementation_info_id character_data, "
     "implementation_info_name character_data, integer_value cardinal_number, character_value character_data, "
     "comments character_data"},
    {13401, "sql_parts", 'r', "feature_id character_data, feature_name character_data, is_supported yes_or_no, "
     "is_verified_by character_data, comments character_data"},
    {13406, "sql_sizing", 'r', "sizing_id cardinal_number, sizing_name character_data, "
     "supported_value cardinal_number, comments character_data"},
    {13411, "table_constraints", 'v', "constraint_catalog name, constraint_schema name, constraint_name name, "
     "table_catalog name, table_schema name, table_name name, constraint_type varchar, is_deferrable yes_or_no=NO, "
     "initially_deferred yes_or_no=NO, enforced yes_or_no=YES, nulls_distinct yes_or_no"},
    {13416, "table_privileges", 'v', "grantor name, grantee name, table_catalog name, table_schema name, "
     "table_name name, privilege_type varchar, is_grantable yes_or_no=NO, with_hierarchy yes_or_no"},
    {13425, "tables", 'v', "table_catalog name, table_schema name, table_name name, table_type varchar, "
     "self_referencing_column_name name, reference_generation varchar, user_defined_type_catalog name, "
     "user_defined_type_schema name, user_defined_type_name name, is_insertable_into yes_or_no=NO, "
     "is_typed yes_or_no=NO, commit_action varchar"},
    {13430, "transforms", 'v', "udt_catalog name, udt_schema name, udt_name name, specific_catalog name, "
     "specific_schema name, specific_name name, group_name name, transform_type varchar"},
    {13435, "triggered_update_columns", 'v', "trigger_catalog name, trigger_schema name, trigger_name name, "
     "event_object_catalog name, event_object_schema name, event_object_table name, event_object_column name"},
    {13440, "triggers", 'v', "trigger_catalog name, trigger_schema name, trigger_name name, "
     "event_manipulation varchar, event_object_catalog name, event_object_schema name, event_object_table name, "
     "action_order int4, action_condition varchar, action_statement varchar, action_orientation varchar, "
     "action_timing varchar, action_reference_old_table name, action_reference_new_table name, "
     "action_reference_old_row name, action_reference_new_row name, created timestamptz"},
    {13445, "udt_privileges", 'v', "grantor name, grantee name, udt_catalog name, udt_schema name, udt_name name, "
     "privilege_type varchar, is_grantable yes_or_no"},
    {13454, "usage_privileges", 'v', "grantor name, grantee name, object_catalog name, object_schema name, "
     "object_name name, object_type varchar, privilege_type varchar, is_grantable yes_or_no"},
    {13463, "user_defined_types", 'v', "user_defined_type_catalog name, user_defined_type_schema name, "
     "user_defined_type_name name, user_defined_type_category varchar, is_instantiable yes_or_no, "
     "is_final yes_or_no, ordering_form varchar, ordering_category varchar, ordering_routine_catalog name, "
     "ordering_routine_schema name, ordering_routine_name name, reference_type varchar, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, character_set_catalog name, "
     "character_set_schema name, character_set_name name, collation_catalog name, collation_schema name, "
     "collation_name name, numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, "
     "datetime_precision int4, interval_type varchar, interval_precision int4, source_dtd_identifier name, "
     "ref_dtd_identifier name"},
    {13550, "user_mapping_options", 'v', "authorization_identifier name, foreign_server_catalog name, "
     "foreign_server_name name, option_name name, option_value varchar"},
    {13555, "user_mappings", 'v', "authorization_identifier name, foreign_server_catalog name, "
     "foreign_server_name name"},
    {13468, "view_column_usage", 'v', "view_catalog name, view_schema name, view_name name, table_catalog name, "
     "table_schema name, table_name name, column_name name"},
    {13473, "view_routine_usage", 'v', "table_catalog name, table_schema name, table_name name, "
     "specific_catalog name, specific_schema name, specific_name name"},
    {13478, "view_table_usage", 'v', "view_catalog name, view_schema name, view_name name, table_catalog name, "
     "table_schema name, table_name name"},
    {13483, "views", 'v', "table_catalog name, table_schema name, table_name name, view_definition varchar, "
     "check_option varchar=NONE, is_updatable yes_or_no=NO, is_insertable_into yes_or_no=NO, "
     "is_trigger_updatable yes_or_no=NO, is_trigger_deletable yes_or_no=NO, is_trigger_insertable_into yes_or_no=NO"},
};
// clang-format on

}  // namespace

std::span<const RelationDefinition> information_schema_relations() { return kRelations; }

}  // namespace sluice
