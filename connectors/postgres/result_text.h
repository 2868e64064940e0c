#pragma once

#include <optional>
#include <string_view>

#include "connectors/driver/result_builder.h"

// Reading the values that a PostgreSQL source prints, whichever way they came.

namespace sluice {

// Whether the source's text can go to the client as it is. The client's time zone need not be the source session's.
inline bool stays_text(const SourceColumn& column) {
  return column.may_stay_text && !column.retyped && column.type.id != TypeId::TimestampTz;
}

void add_postgres_column(const SourceColumn& column, ResultBuilder& result, bool binary = false);

[[noreturn]] void throw_unreadable_postgres_value(std::string_view source, const SourceColumn& column,
                                                  const SqlError& cause);

}  // namespace sluice
