#include "connectors/odbc/refinements.h"

#include <nlohmann/json.hpp>

namespace sluice {
namespace {

// Each item has its own width, of 16 bits or of 32.
template <class Number>
Number info_number(const OdbcHandle& connection, SQLUSMALLINT item) {
  Number number = 0;
  SQLGetInfo(connection.get(), item, &number, 0, nullptr);
  return number;
}

}  // namespace

std::string refinements_for(const OdbcHandle& connection, const OdbcProduct& product, bool takes_text) {
  if (product.dialect != "ansi") return {};
  const auto has = [&](SQLUSMALLINT item, SQLUINTEGER bits) {
    return (info_number<SQLUINTEGER>(connection, item) & bits) == bits;
  };
  nlohmann::json file;
  const std::string quote = info_text(connection, SQL_IDENTIFIER_QUOTE_CHAR);
  file["syntax"]["identifier_quote"] = quote == " " ? "" : quote;
  const bool has_aliases = info_number<SQLUSMALLINT>(connection, SQL_CORRELATION_NAME) != SQL_CN_NONE;
  const bool has_subqueries = has_aliases && has(SQL_SUBQUERIES, SQL_SQ_CORRELATED_SUBQUERIES | SQL_SQ_EXISTS);
  file["features"] = {{"aggregate", info_number<SQLUSMALLINT>(connection, SQL_GROUP_BY) != SQL_GB_NOT_SUPPORTED},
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
  lower_limit("max_tables", info_number<SQLUSMALLINT>(connection, SQL_MAX_TABLES_IN_SELECT), 16);
  lower_limit("max_columns", info_number<SQLUSMALLINT>(connection, SQL_MAX_COLUMNS_IN_SELECT), 1000);
  lower_limit("max_statement_bytes", info_number<SQLUINTEGER>(connection, SQL_MAX_STATEMENT_LEN), 1'000'000);
  file.merge_patch(nlohmann::json::parse(product.refinements));
  return file.dump();
}

}  // namespace sluice
