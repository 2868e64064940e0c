#include "connectors/odbc/products.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "connectors/mysql/mysql_driver.h"
#include "connectors/postgres/postgres_driver.h"
#include "core/error.h"

namespace sluice {
namespace {

OdbcProduct mysql_product(const SourceConfig& config, bool is_mariadb) {
  return {.dialect = is_mariadb ? "mariadb" : "mysql",
          .speaks_utf8 = true,
          .has_snapshots = true,
          .driver_settings = {{"charset", "utf8mb4"}},
          .session = mysql_session_statements(config, is_mariadb),
          .session_has_timeout = true,
          .random_fraction = "RAND()"};
}

// The `postgresql` dialect needs typed and array parameters, which ODBC lacks.
OdbcProduct postgres_product(const SourceConfig& config) {
  return {.refinements = R"({"syntax": {"limit": "LIMIT {0}"}})",
          .has_snapshots = true,
          .driver_settings = {{"usedeclarefetch", "1"}, {"fetch", "10000"}},  // or it holds a whole result
          .session = {postgres_settings_query(config, false), "SET default_transaction_isolation = 'repeatable read'"},
          .default_schema_query = "SELECT current_schema()",
          .session_has_timeout = true,
          .row_counts_query =
              "SELECT nspname, relname, reltuples FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE "
              "reltuples > 0",
          .random_fraction = "random()",
          .system_schemas = {"pg_catalog"},
          .types = {{"bool", types::Bool},
                    {"uuid", types::Uuid},
                    {"json", types::Json},
                    {"jsonb", types::Jsonb},
                    {"timestamptz", types::TimestampTz},
                    {"interval", types::Interval},
                    {"text", types::Text},
                    {"money", types::Text},
                    {"timetz", types::Text},
                    {"oid", types::Int8}}};
}

// Its decimals are floats, and its dates are text.
OdbcProduct sqlite_product() {
  return {.refinements = R"({"syntax": {"limit": "LIMIT {0}"}, "types": {"numeric|date": false}})",
          .speaks_utf8 = true,
          .has_sqlite_types = true,
          .has_snapshots = true,
          .driver_settings = {{"stepapi", "1"}},  // or it holds a whole result
          .session = {"PRAGMA query_only = ON"}};
}

OdbcProduct sql_server_product(const SourceConfig& config) {
  const auto lock_timeout = config.lock_timeout.count() == 0 ? -1 : config.lock_timeout.count();
  return {.dialect = "sqlserver",
          .session = {fmt::format("SET LOCK_TIMEOUT {}", lock_timeout), "SET QUOTED_IDENTIFIER ON"},
          .default_schema_query = "SELECT SCHEMA_NAME()",
          .random_fraction = "RAND(CHECKSUM(NEWID()))",
          .system_schemas = {"sys"},
          .types = {{"datetimeoffset", types::TimestampTz},
                    {"time", types::Time},
                    {"xml", types::Text},
                    {"timestamp", types::Bytea},
                    {"geometry", types::Bytea},
                    {"geography", types::Bytea},
                    {"hierarchyid", types::Bytea}}};
}

OdbcProduct oracle_product() {
  return {
      .dialect = "oracle",
      .has_snapshots = true,
      .session =
          {"ALTER SESSION SET TIME_ZONE = '+00:00' NLS_NUMERIC_CHARACTERS = '.,' NLS_COMP = BINARY NLS_SORT = BINARY",
           "ALTER SESSION SET ISOLATION_LEVEL = SERIALIZABLE"},
      .default_schema_query = "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM DUAL",
      .random_fraction = "DBMS_RANDOM.VALUE",
      .system_schemas = {"SYS", "SYSTEM", "XDB", "MDSYS", "CTXSYS", "WMSYS", "ORDSYS", "ORDDATA", "OLAPSYS", "LBACSYS",
                         "DVSYS", "GSMADMIN_INTERNAL"},
      .types = {{"number", types::Numeric},
                {"float", types::Numeric},
                {"binary_float", types::Float4},
                {"binary_double", types::Float8},
                {"date", types::Timestamp}}};
}

// A driver may claim date literals that its server lacks, or that it reads in another time zone than its columns.
OdbcProduct unknown_product() {
  return {.cancels_from_another_thread = false, .refinements = R"({"types": {"date": false}})"};
}

Type plain_type(int sql_type, bool is_unsigned) {
  switch (sql_type) {
    case SQL_BIT: return types::Bool;
    case SQL_TINYINT: return types::Int2;
    case SQL_SMALLINT: return is_unsigned ? types::Int4 : types::Int2;
    case SQL_INTEGER: return is_unsigned ? types::Int8 : types::Int4;
    case SQL_BIGINT: return is_unsigned ? types::Numeric : types::Int8;
    case SQL_DECIMAL:
    case SQL_NUMERIC: return types::Numeric;
    case SQL_REAL: return types::Float4;
    case SQL_FLOAT:
    case SQL_DOUBLE: return types::Float8;
    case SQL_CHAR:
    case SQL_WCHAR: return types::Bpchar;
    case SQL_VARCHAR:
    case SQL_WVARCHAR: return types::Varchar;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return types::Bytea;
    case SQL_DATE:
    case SQL_TYPE_DATE: return types::Date;
    case SQL_TIME:
    case SQL_TYPE_TIME: return types::Time;
    case SQL_TIMESTAMP:
    case SQL_TYPE_TIMESTAMP: return types::Timestamp;
    case SQL_GUID: return types::Uuid;
    default: return types::Text;
  }
}

// A driver writes an item of 16 bits or of 32.
SQLUINTEGER info_number(const OdbcHandle& connection, SQLUSMALLINT item, bool is_short = false) {
  SQLUINTEGER number = 0;
  SQLUSMALLINT short_number = 0;
  SQLGetInfo(connection.get(), item, is_short ? static_cast<void*>(&short_number) : &number, 0, nullptr);
  return is_short ? short_number : number;
}

}  // namespace

OdbcProduct product_of(const OdbcHandle& connection, const SourceConfig& config) {
  const std::string name = absl::AsciiStrToLower(info_text(connection, SQL_DBMS_NAME));
  if (name == "mariadb" || name == "mysql") {
    return mysql_product(config,
                         name == "mariadb" || info_text(connection, SQL_DBMS_VER).find("MariaDB") != std::string::npos);
  }
  if (name == "postgresql") return postgres_product(config);
  if (name == "sqlite") return sqlite_product();
  if (name == "microsoft sql server") return sql_server_product(config);
  return name == "oracle" ? oracle_product() : unknown_product();
}

Type type_of(const OdbcColumn& column, std::string_view name, const OdbcProduct& product) {
  constexpr int kMaxPrecision = 1000;
  constexpr int kMaxLength = 10 << 20;
  const auto named =
      std::find_if(product.types.begin(), product.types.end(), [&](const auto& entry) { return entry.first == name; });
  const Type type = named != product.types.end()
                        ? named->second
                        : plain_type(column.sql_type, name.find("unsigned") != std::string_view::npos);
  const bool is_decimal = column.sql_type == SQL_DECIMAL || column.sql_type == SQL_NUMERIC;
  if (is_decimal && type.is(TypeId::Numeric) && column.size > 0 && column.size <= kMaxPrecision && column.digits >= 0) {
    return type.with_typmod(numeric_typmod(static_cast<int>(column.size), column.digits));
  }
  if (!type.is(TypeId::Varchar) && !type.is(TypeId::Bpchar)) return type;
  return column.size > 0 && column.size <= kMaxLength ? type.with_typmod(length_typmod(static_cast<int>(column.size)))
                                                      : types::Text;
}

std::string refinements_for(const OdbcHandle& connection, const OdbcProduct& product, bool takes_text) {
  if (product.dialect != "ansi") return {};
  const auto has = [&](SQLUSMALLINT item, SQLUINTEGER bits) { return (info_number(connection, item) & bits) == bits; };
  nlohmann::json file;
  const std::string quote = info_text(connection, SQL_IDENTIFIER_QUOTE_CHAR);
  file["syntax"]["identifier_quote"] = quote == " " ? "" : quote;
  const bool has_aliases = info_number(connection, SQL_CORRELATION_NAME, true) != SQL_CN_NONE;
  const bool has_subqueries = has_aliases && has(SQL_SUBQUERIES, SQL_SQ_CORRELATED_SUBQUERIES | SQL_SQ_EXISTS);
  file["features"] = {{"aggregate", info_number(connection, SQL_GROUP_BY, true) != SQL_GB_NOT_SUPPORTED},
                      {"subqueries", has_subqueries},
                      {"union_all", has(SQL_UNION, SQL_U_UNION_ALL)}};
  nlohmann::json& joins = file["joins"] = nlohmann::json::array();
  if (has_aliases) joins.push_back("inner");
  if (has_aliases && has(SQL_OJ_CAPABILITIES, SQL_OJ_LEFT)) joins.push_back("left");
  if (has_subqueries) joins.insert(joins.end(), {"semi", "anti"});
  if (!has(SQL_DATETIME_LITERALS, SQL_DL_SQL92_DATE)) file["types"]["date"] = false;
  if (!takes_text) file["types"]["string"] = false;
  const auto lower_limit = [&](const char* key, SQLUINTEGER limit, SQLUINTEGER usual) {
    if (limit > 0 && limit < usual) file[key] = limit;
  };
  lower_limit("max_tables", info_number(connection, SQL_MAX_TABLES_IN_SELECT, true), 16);
  lower_limit("max_columns", info_number(connection, SQL_MAX_COLUMNS_IN_SELECT, true), 1000);
  lower_limit("max_statement_bytes", info_number(connection, SQL_MAX_STATEMENT_LEN), 1'000'000);
  file.merge_patch(nlohmann::json::parse(product.refinements));
  return file.dump();
}

}  // namespace sluice
