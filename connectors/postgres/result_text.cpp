#include "connectors/postgres/result_text.h"

#include "connectors/driver/source_errors.h"

namespace sluice {

void add_postgres_column(const SourceColumn& column, ResultBuilder& result, bool binary) {
  const Type type = stays_text(column) ? types::Unknown : column.type;
  result.add_column(type, column.retyped ? type : type.with_typmod(-1), binary);
}

void throw_unreadable_postgres_value(std::string_view source, const SourceColumn& column, const SqlError& cause) {
  // The source wrote the value as its own type, so that type is not the one in the catalog: an enum has grown.
  if (!column.retyped && cause.state() == SqlState::InvalidTextRepresentation) throw column_changed(source, column);
  throw unreadable_value(source, column, cause);
}

}  // namespace sluice
