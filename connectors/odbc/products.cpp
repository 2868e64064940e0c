#include "connectors/odbc/products.h"

#include "connectors/mysql/session.h"
#include "connectors/postgres/postgres_driver.h"
#include "core/error.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

OdbcProduct mysql_product(const SourceConfig& config, bool is_mariadb, std::string_view driver) {
  const bool is_mariadb_driver = driver.find("maodbc") != std::string_view::npos;
  return {.dialect = is_mariadb ? "mariadb" : "mysql",
          .speaks_utf8 = true,
          .keeps_date_fields = is_mariadb_driver,
          .rereading = is_mariadb_driver ? Rereading::InSingleRows : Rereading::None,
          .snapshots = Snapshots::OneConnection,
          .driver_settings = {{"charset", "utf8mb4"}},
          .session = mysql_session_statements(config, is_mariadb),
          .session_has_timeout = true,
          .random_fraction = "RAND()"};
}

// The `postgresql` dialect needs typed and array parameters, which ODBC lacks.
OdbcProduct postgres_product(const SourceConfig& config) {
  constexpr std::string_view kRefinements = R"json({"syntax": {"limit": "LIMIT {0}", "only": "ONLY",
      "pages_from": "{0}.ctid >= '({1},0)'::tid", "pages_before": "{0}.ctid < '({1},0)'::tid"},
      "max_digits": 0,
      "types": {"numeric": {"literal": "CAST({text} AS numeric)", "returned": false}, "date": {"literal": "DATE {text}"}}})json";
  return {.refinements = kRefinements,
          .is_postgres = true,
          .rereading = Rereading::InArrays,
          .snapshots = Snapshots::Shared,
          .driver_settings = {{"usedeclarefetch", "1"}, {"fetch", "10000"}},  // or it holds a whole result
          .session = {postgres_settings_query(config, SettingsFor::Session),
                      "SET default_transaction_isolation = 'repeatable read'", "SET client_encoding = 'UTF8'"},
          .session_has_timeout = true,
          .random_fraction = "random()"};
}

// Its decimals are floats, and its dates are text. A column without a text affinity may hold 1, which is not '1'.
// Its SQLCancel() interrupts the whole connection, and then frees the statement's row under whoever reads it.
OdbcProduct sqlite_product() {
  constexpr std::string_view kRefinements = R"json({"syntax": {"limit": "LIMIT {0}"}, "types": {"numeric|date": false},
      "columns": [{"type": "string", "native_type": ".*(char|clob|text).*", "lookup": "{0}"}, {"type": "string"}]})json";
  return {.interruption = OdbcProduct::Interruption::ThroughSpareStatement,
          .refinements = kRefinements,
          .speaks_utf8 = true,
          .has_sqlite_types = true,
          .rereading = Rereading::InSingleRows,
          .snapshots = Snapshots::OneConnection,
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
      .snapshots = Snapshots::OneConnection,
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
  return {.interruption = OdbcProduct::Interruption::None, .refinements = R"({"types": {"date": false}})"};
}

}  // namespace

OdbcProduct product_of(const OdbcHandle& connection, const SourceConfig& config) {
  const std::string name = ascii_lower(info_text(connection, SQL_DBMS_NAME));
  if (name == "mariadb" || name == "mysql") {
    const bool is_mariadb =
        name == "mariadb" || info_text(connection, SQL_DBMS_VER).find("MariaDB") != std::string::npos;
    return mysql_product(config, is_mariadb, info_text(connection, SQL_DRIVER_NAME));
  }
  if (name == "postgresql") return postgres_product(config);
  if (name == "sqlite") return sqlite_product();
  if (name == "microsoft sql server") return sql_server_product(config);
  return name == "oracle" ? oracle_product() : unknown_product();
}

}  // namespace sluice
