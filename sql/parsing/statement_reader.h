#pragma once

#include <cstddef>
#include <string_view>

#include "sql/parsing/tree.h"
#include "sql/statement.h"

namespace sluice {

// The statement that `root` is the tree of. `text` is its own text, which stands at `offset` in what was parsed.
Statement read_statement(const Syntax& root, std::string_view text, std::size_t offset, const WrittenHints& hints);

std::vector<StatementOption> read_options(pg::Nodes nodes);

}  // namespace sluice
