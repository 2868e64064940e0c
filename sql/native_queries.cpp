#include "sql/native_queries.h"

#include <fmt/format.h>

#include <vector>

#include "core/text/identifier.h"
#include "sql/parsing/lexer.h"

namespace sluice {

void add_column_definitions(std::string& sql, const TableReference& reference) {
  Lexer lexer(std::string_view(sql).substr(reference.offset));
  while (!lexer.next_code().is("(")) {
  }
  std::size_t begin = lexer.skip_brackets().end();
  std::size_t end = begin;
  if (reference.aliased) {
    const Token first = lexer.next_code();
    begin = (first.is("as") ? lexer.next_code() : first).end();
    end = lexer.next_code().is("(") ? lexer.skip_brackets().end() : begin;
  }
  std::vector<std::string> definitions;
  for (const TableColumn& column : reference.table->columns)
    definitions.push_back(quote_identifier(column.name) + ' ' + type_name_with_typmod(column.type));
  sql.replace(reference.offset + begin, end - begin,
              fmt::format("{}({})", reference.aliased ? "" : " AS native", fmt::join(definitions, ", ")));
}

}  // namespace sluice
