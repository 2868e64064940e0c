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

// Of an executed statement, counted from 0. Throws OdbcFailure.
OdbcColumn describe_column(const OdbcHandle& statement, std::size_t index);

// Whether a result's column can be the one that the catalog has with type `wanted`. Drivers describe a result less
// exactly than a table, so this tells only a change of kind or of scale.
bool is_stored_as(const OdbcColumn& described, Type wanted, const OdbcProduct& product);

}  // namespace sluice
