#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice {

struct WrittenHint;  // sql/parsing/written_hints.h

// The hints of one statement, which only the binder can read. Null when it has none.
using WrittenHints = std::shared_ptr<const std::vector<WrittenHint>>;

// What the SET hints of one statement ask for, in the order in which to apply it. `attached` is as in BindContext.
// Does not parse, and returns at once when there is no hint.
std::vector<std::pair<std::string, std::string>> hinted_settings(std::string_view statement,
                                                                 std::string_view attached = {});

// Throws 42601 unless `attached` is valid for BindContext::attached_hints.
void check_attached_hints(std::string_view attached);

}  // namespace sluice
