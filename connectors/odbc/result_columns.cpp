#include "connectors/odbc/result_columns.h"

#include "connectors/driver/native_statement.h"
#include "connectors/odbc/column_types.h"
#include "connectors/odbc/parameters.h"
#include "connectors/odbc/wide_text.h"
#include "connectors/sqlite/values.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

TableColumn column_at(const OdbcHandle& statement, SQLUSMALLINT number, const OdbcProduct& product) {
  constexpr SQLSMALLINT kNameBytes = 512;
  char name[kNameBytes] = {};
  char type_name[kNameBytes] = {};
  SQLSMALLINT type = 0;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
  SQLSMALLINT ignored = 0;
  SQLLEN is_unsigned = SQL_FALSE;
  check_odbc(statement, SQLDescribeCol(statement.get(), number, reinterpret_cast<SQLCHAR*>(name), kNameBytes, &ignored,
                                       &type, &size, &digits, &ignored));
  check_odbc(statement,
             SQLColAttribute(statement.get(), number, SQL_DESC_TYPE_NAME, type_name, kNameBytes, &ignored, nullptr));
  if (product.has_sqlite_types) return result_column(name, type_of_declaration(type_name));
  SQLColAttribute(statement.get(), number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
  const std::string spelling =
      ascii_lower(type_name) + (product.is_mysql() && is_unsigned == SQL_TRUE ? " unsigned" : "");
  // For a computed value, drivers guess at lengths and scales.
  const Type mapped = type_of({type, static_cast<long long>(size), digits}, spelling, product);
  return result_column(name, mapped.with_typmod(-1));
}

}  // namespace

std::vector<TableColumn> result_columns(const OdbcHandle& statement, const std::string& sql, const OdbcProduct& product,
                                        std::size_t wide_bytes) {
  if (goes_as_wide_text(sql, wide_bytes)) {
    std::u16string units = to_utf16(sql);
    check_odbc(statement, SQLPrepareW(statement.get(), reinterpret_cast<SQLWCHAR*>(units.data()), SQL_NTS));
  } else {
    check_odbc(statement, SQLPrepare(statement.get(), as_argument(sql), SQL_NTS));
  }
  SQLSMALLINT count = 0;
  if (SQL_SUCCEEDED(SQLNumParams(statement.get(), &count)) && count != 0) throw has_parameters();
  check_odbc(statement, SQLNumResultCols(statement.get(), &count));
  std::vector<TableColumn> columns;
  for (int number = 1; number <= count; ++number) columns.push_back(column_at(statement, number, product));
  return columns;
}

}  // namespace sluice
