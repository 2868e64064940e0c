#pragma once

#include <span>
#include <string>

#include "catalog/table.h"
#include "pushdown/source_query.h"
#include "sql/write_dialect.h"

namespace sluice {

namespace pushdown {
struct Capabilities;
}  // namespace pushdown

// The pieces of one statement on a source's table. Values are bound in the order in which they stand in its text.
class WriteText {
 public:
  explicit WriteText(const Table& table);

  WriteDialect dialect() const { return dialect_; }
  std::string table_name() const;
  std::string name_of(int column) const;
  std::string default_of(int column) const;  // in place of a value

  std::string bind(int column, const Value& value);  // gives its placeholder
  // A select list of `number`, which is an integer, and the columns. `qualifier` is empty or ends in a dot.
  std::string result_list(const std::string& number, const std::string& qualifier, std::span<const int> columns);

  SourceQuery query;  // with its text still to be set

 private:
  const Table& table_;
  const pushdown::Capabilities& capabilities_;
  WriteDialect dialect_;
};

}  // namespace sluice
