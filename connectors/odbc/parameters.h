#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "connectors/odbc/products.h"
#include "core/value.h"

namespace sluice {

// Whether text goes to a driver in UTF-16, given the size of a unit of its wide text.
bool goes_as_wide_text(std::string_view text, std::size_t wide_bytes);

// A query's parameters, in the C types that the driver takes. This must outlive the statements that they are bound to.
class OdbcParameters {
 public:
  OdbcParameters() = default;
  OdbcParameters(std::span<const Value> values, const OdbcProduct& product, std::size_t wide_bytes);

  void bind_to(const OdbcHandle& statement);  // throws OdbcFailure

  struct Parameter {
    SQLSMALLINT c_type;
    SQLSMALLINT sql_type;
    std::string bytes;
    SQLLEN length = 0;
  };

 private:
  std::vector<Parameter> parameters_;
};

}  // namespace sluice
