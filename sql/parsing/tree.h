#pragma once

#include <pg_query/pg_query.pb-c.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/statement.h"

// libpg_query's parse tree. Its header is large: include this one only from the .cpp files of sql/.
namespace sluice::pg {

using Node = PgQuery__Node;
using Nodes = std::span<Node* const>;

// An absent string is empty, never null.
inline bool given(const char* text) { return *text != '\0'; }
inline Nodes items_of(const Node& list) { return {list.list->items, list.list->n_items}; }

// The texts of String nodes; "*" for a star.
std::vector<std::string> names_of(Nodes nodes);
std::string dotted(std::span<const std::string> names);

// A constant as it would be written, without quotes.
std::string constant_text(const PgQuery__AConst& constant);

TableName table_name(const PgQuery__RangeVar& relation);

// The INTO clause of a SELECT, or of the first SELECT of a set operation. May be null.
const PgQuery__IntoClause* into_clause(const PgQuery__SelectStmt& select);

// Whether two trees differ only in where their text stands.
bool same_syntax(const ProtobufCMessage& left, const ProtobufCMessage& right);

SqlError too_many_dotted_names(std::span<const std::string> names);
SqlError in_another_database(std::string_view name);

}  // namespace sluice::pg
