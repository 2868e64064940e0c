#include "gateway/diagnostics/visibility.h"

namespace sluice {

void with_visible_facts(const User& user, const CommandFacts& command,
                        const std::function<void(const CommandFacts&)>& use) {
  if (!may_see(user, command.user)) return;
  if (may_see_inside(user, command)) return use(command);
  CommandFacts outside = command;
  outside.source_query_count = outside.source_bytes = outside.figures.spilled_bytes = outside.figures.peak_memory = 0;
  outside.source_queries.clear();
  outside.plan = nullptr;
  outside.execution = nullptr;
  outside.review.reset();
  outside.is_censored = true;
  if (outside.failure) outside.failure->message.clear();
  use(outside);
}

}  // namespace sluice
