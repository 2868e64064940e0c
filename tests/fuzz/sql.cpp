// The input is SQL text. It is scanned for the plan cache and the log, parsed, and bound to made-up tables.

#include "../unit/sql/binding_support.h"
#include "core/text/utf8.h"
#include "sql/fingerprint.h"
#include "sql/redaction.h"
#include "target.h"

namespace sluice {

void try_input(std::string_view input) {
  check_utf8(input);
  fingerprint_of(input);
  without_literals(input);
  ScannedText scanned;
  scan_literals(input, scanned);
  for (const Statement& statement : parse_sql(input)) {
    const auto* query = statement.as<QueryStatement>();
    if (query == nullptr) continue;
    const BoundQuery bound = bind_query(*query, {AnyTable(), {}, {}, true, scanned.literals, {}});
    std::vector<Value> parameters;
    LiteralGuard(scanned.literals, bound).match(scanned.literals, {}, parameters);
  }
}

}  // namespace sluice
