#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "executor/join/held_rows.h"

namespace sluice::execution {

// The shared results that `node` reads, if it gives the same rows whenever they and the outer row are the same, and
// asks no source.
std::optional<std::vector<std::uint32_t>> shared_results_if_steady(const PhysicalNode& node);

// The join inputs in a recursion's step that are the same in every round. Each is held under its index from one round
// to the next, so that a round costs what its own rows do and not what the table does.
class SteadyInputs final : public Published {
 public:
  struct Input {
    Input(Side steady_side, const Context& lasting) : side(steady_side), context(lasting) {}

    Side side;
    Context context;  // that lasts as long as the recursion
    std::size_t rounds = 0;
    bool too_large = false;
    std::optional<HeldRows> rows;
  };

  // `recursion` is the context of the recursion itself.
  explicit SteadyInputs(const Context& recursion);

  // Counts a round of the join. Null unless the join is in a recursion, and has an input that is worth holding.
  static Input* of(const JoinSpec& spec, const Context& context);

 private:
  bool is_steady(const JoinSpec& spec, Side side, const Context& context) const;

  const Context& recursion_;
  std::mutex mutex_;
  std::map<const JoinSpec*, Input> inputs_;
};

}  // namespace sluice::execution
