#pragma once

#include <memory>

#include "planner/hint_book.h"
#include "pushdown/translator.h"

namespace sluice {

// Has Trino distribute the fragment's joins as the first REPLICATED or PARTITIONED hint on them says.
std::shared_ptr<const Translation> with_join_distribution(std::shared_ptr<const Translation> translation,
                                                          const Plan& fragment, HintBook& hints);

}  // namespace sluice
