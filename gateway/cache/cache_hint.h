#pragma once

#include <optional>
#include <span>
#include <string>

#include "gateway/clock.h"
#include "sql/bound_query.h"

namespace sluice {

class Request;

// What a query's CACHE hint comes to in one request.
struct CacheUse {
  const Hint& hint;
  Clock::duration lifetime;
  std::string obstacle = {};  // why the query must run as if it had no such hint
  std::string key = {};       // equal for the runs that may share a result
};

// Nothing for a query without a CACHE hint. `as_text` is as in QueryRun::Options.
std::optional<CacheUse> cache_use_of(const BoundQuery& query, std::span<const Value> parameters, bool as_text,
                                     Request& request);

}  // namespace sluice
