#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace sluice {

struct SourceColumn {
  Type type;           // what the connector delivers, whichever compatible type the source uses for it
  std::string origin;  // "table.column", for errors; empty for a computed value
  // Set by the executor when the value goes to the client as text, untouched. A connector whose source prints this
  // type as PostgreSQL does by default may then deliver that text, in a vector of type Unknown.
  bool may_stay_text = false;
  bool retyped = false;  // as TableColumn::retyped: the source's own type for it is not checked
};

// One statement, ready for a source.
struct SourceQuery {
  std::string sql;
  std::vector<Value> parameters;      // for $1, $2, ... or each ?
  std::vector<SourceColumn> columns;  // the statement may have one more, when these are none
  bool reusable = false;              // cheap, and likely to come again: worth preparing at the source
  double expected_rows = 0;
  std::string_view session_property = {};  // for Trino: name=value, a constant
};

}  // namespace sluice
