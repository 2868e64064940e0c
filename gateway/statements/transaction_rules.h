#pragma once

#include <string_view>

#include "core/error.h"

namespace sluice {

class Request;
struct Portal;

// Whether other statements share the transaction: in a block, or in a query message with several.
bool shares_transaction(Portal& portal);
SqlError needs_transaction_block(std::string_view command);
SqlError not_in_transaction_block(std::string_view command);

// Throws in a read-only transaction, and otherwise fixes its modes, as a query does. As in PostgreSQL, a change to the
// rows of a temporary table need not ask.
void check_not_read_only(std::string_view command, const Request& request);

}  // namespace sluice
