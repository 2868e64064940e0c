#include "gateway/session/refused_hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sluice {
namespace {

std::string label_of_setting_hint(std::string_view name) { return fmt::format("SET({})", name); }

}  // namespace

void RefusedHints::add(HintOutcome hint) {
  const auto is_same = [&](const HintOutcome& known) { return known.text == hint.text; };
  if (std::none_of(hints_.begin(), hints_.end(), is_same)) hints_.push_back(std::move(hint));
}

void RefusedHints::name_as_written(std::span<const Hint> hints) {
  for (HintOutcome& refused : hints_) {
    for (const Hint& hint : hints) {
      if (hint.settings.size() == 1 && refused.text == label_of_setting_hint(hint.settings.front().first)) {
        refused.text = hint.text;
      }
    }
  }
}

void RefusedHints::add_setting(std::string_view name, std::string problem) {
  add({label_of_setting_hint(name), std::move(problem)});
}

std::span<const HintOutcome> RefusedHints::take_unreported() {
  return all().subspan(std::exchange(reported_, hints_.size()));
}

}  // namespace sluice
