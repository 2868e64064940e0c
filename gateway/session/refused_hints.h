#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "algebra/hints.h"

namespace sluice {

// The hints of a request that its session could not follow, whatever a plan makes of them.
class RefusedHints {
 public:
  void add(HintOutcome hint);  // once for each text
  void add_setting(std::string_view name, std::string problem);
  // Names a refused setting by its hint as that was written, where the hint has no other setting.
  void name_as_written(std::span<const Hint> hints);

  std::span<const HintOutcome> all() const { return hints_; }
  std::span<const HintOutcome> take_unreported();

 private:
  std::vector<HintOutcome> hints_;
  std::size_t reported_ = 0;
};

}  // namespace sluice
