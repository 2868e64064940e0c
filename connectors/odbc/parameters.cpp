#include "connectors/odbc/parameters.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "connectors/odbc/wide_text.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

template <class T>
std::string bytes_of(const T* data, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(data), count * sizeof(T)};
}

OdbcParameters::Parameter parameter_for(const Value& value, const OdbcProduct& product, std::size_t wide_bytes) {
  if (is_float(value.type())) {
    const auto number = value.as<double>();
    return {SQL_C_DOUBLE, SQL_DOUBLE, bytes_of(&number)};
  }
  if (is_integer(value.type())) {
    const auto number = value.as<std::int64_t>();
    if (product.binds_bigint()) return {SQL_C_SBIGINT, SQL_BIGINT, bytes_of(&number)};
    if (!std::in_range<SQLINTEGER>(number)) return {SQL_C_CHAR, SQL_DECIMAL, std::to_string(number)};
    // Some drivers read this type as a `long`. Its first four bytes are the same number to the others.
    static_assert(std::endian::native == std::endian::little);
    return {SQL_C_SLONG, SQL_INTEGER, bytes_of(&number)};
  }
  const std::string_view bytes = value.is_null() ? "" : value.as<std::string_view>();
  if (value.type().is(TypeId::Bytea)) return {SQL_C_BINARY, SQL_VARBINARY, std::string(bytes)};
  if (!goes_as_wide_text(bytes, wide_bytes)) return {SQL_C_CHAR, SQL_VARCHAR, std::string(bytes)};
  const std::u16string units = to_utf16(bytes);
  return {SQL_C_WCHAR, SQL_WVARCHAR, bytes_of(units.data(), units.size())};
}

}  // namespace

bool goes_as_wide_text(std::string_view text, std::size_t wide_bytes) {
  return wide_bytes == sizeof(char16_t) && !is_ascii(text);
}

OdbcParameters::OdbcParameters(std::span<const Value> values, const OdbcProduct& product, std::size_t wide_bytes) {
  parameters_.reserve(values.size());
  for (const Value& value : values) {
    Parameter& parameter = parameters_.emplace_back(parameter_for(value, product, wide_bytes));
    parameter.length = value.is_null() ? SQL_NULL_DATA : std::ssize(parameter.bytes);
  }
}

void OdbcParameters::bind_to(const OdbcHandle& statement) {
  SQLUSMALLINT number = 0;
  for (auto& [c_type, sql_type, bytes, length] : parameters_) {
    check_odbc(statement,
               SQLBindParameter(statement.get(), ++number, SQL_PARAM_INPUT, c_type, sql_type,
                                std::max<std::size_t>(bytes.size(), 1), 0, bytes.data(), std::ssize(bytes), &length));
  }
}

}  // namespace sluice
