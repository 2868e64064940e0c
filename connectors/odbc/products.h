#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/config.h"
#include "connectors/driver/description.h"
#include "connectors/odbc/handle.h"
#include "core/type.h"

namespace sluice {

// When SQLGetData() gives the whole of a value that did not fit the buffer that it was bound to.
enum class Rereading : std::uint8_t { None, InSingleRows, InArrays };

// What is known of a database product beyond what its ODBC driver tells.
struct OdbcProduct {
  using TypeNames = std::vector<std::pair<std::string_view, Type>>;

  // The standard lets another thread call SQLCancel() on a running statement, but that crashes some drivers.
  enum class Interruption : std::uint8_t { None, OfStatement, ThroughSpareStatement };

  Interruption interruption = Interruption::OfStatement;
  std::string_view dialect = "ansi";
  std::string_view refinements = "{}";  // of `ansi`, on top of those from SQLGetInfo
  bool speaks_utf8 = false;             // in the narrow calls, whatever else its driver offers
  bool has_sqlite_types = false;        // any column may hold any value, of any length
  bool is_postgres = false;
  bool keeps_date_fields = false;  // a structure gets what the source holds, even an invalid date
  Rereading rereading = Rereading::None;
  Snapshots snapshots = Snapshots::None;  // also where a transaction would take locks to repeat its reads
  // Added to the connection string unless it has the key, which is in lower case here.
  std::vector<std::pair<std::string_view, std::string_view>> driver_settings = {};
  std::vector<std::string> session = {};
  std::string_view default_schema_query = {};
  bool session_has_timeout = false;  // so the driver need not be asked for one
  std::string_view random_fraction = {};
  std::vector<std::string_view> system_schemas = {};
  TypeNames types = {};  // by lower-case name, where the ODBC type does not say enough

  // Some drivers take SQL_C_SBIGINT without a word, and leave the value at 0.
  bool binds_bigint() const { return dialect == "sqlserver" || is_mysql(); }
  bool is_mysql() const { return dialect == "mariadb" || dialect == "mysql"; }
};

OdbcProduct product_of(const OdbcHandle& connection, const SourceConfig& config);

}  // namespace sluice
