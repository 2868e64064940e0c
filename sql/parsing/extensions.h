#pragma once

#include <string>
#include <vector>

#include "sql/statement.h"

namespace sluice {

// Reads the statements that PostgreSQL's grammar lacks (CQD, SET QUERY_BAND, SET SHOWPLAN, ...) from the tokens of
// `text`, and blanks them in it.
std::vector<Statement> take_extension_statements(std::string& text);

}  // namespace sluice
