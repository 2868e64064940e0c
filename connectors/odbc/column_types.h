#pragma once

#include <string_view>

#include "connectors/odbc/products.h"

namespace sluice {

// A column as SQLColumns or SQLDescribeCol has it.
struct OdbcColumn {
  int sql_type = 0;
  long long size = 0;
  int digits = -1;  // after the point; -1 when it varies
};

// `name` is the product's own for the type, in lower case.
Type type_of(const OdbcColumn& column, std::string_view name, const OdbcProduct& product);

}  // namespace sluice
