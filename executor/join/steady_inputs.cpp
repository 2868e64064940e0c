#include "executor/join/steady_inputs.h"

#include <algorithm>

#include "algebra/traversal.h"

namespace sluice::execution {
namespace {

constexpr std::uint32_t kHandle = UINT32_MAX;
// Building an index takes about as long as streaming its rows this many times.
constexpr std::size_t kRoundsWithoutIndex = 3;

bool is_steady_operator(const PhysicalNode& node) {
  const auto varies = [](const Expr& expr) { return expr && is_volatile(expr); };
  if (const auto* filter = node.as<Filter>()) return !varies(filter->predicate);
  if (const auto* project = node.as<Project>())
    return std::ranges::none_of(project->columns, [&](const Assignment& item) { return varies(item.value); });
  if (const auto* join = node.as<JoinStep>()) {
    return !varies(join->residual) && !varies(join->mark_test) &&
           std::ranges::none_of(join->keys, [&](const JoinKey& key) { return varies(key.left) || varies(key.right); });
  }
  return node.as<Scan>() != nullptr || node.as<SharedScan>() != nullptr || node.as<SetOp>() != nullptr;
}

bool collect_if_steady(const PhysicalNode& node, std::vector<std::uint32_t>& handles) {
  if (const auto* scan = node.as<SharedScan>()) handles.push_back(scan->handle);
  return is_steady_operator(node) &&
         std::ranges::all_of(node.inputs, [&](const Step& input) { return collect_if_steady(*input, handles); });
}

}  // namespace

std::optional<std::vector<std::uint32_t>> shared_results_if_steady(const PhysicalNode& node) {
  std::vector<std::uint32_t> handles;
  if (!collect_if_steady(node, handles)) return std::nullopt;
  return handles;
}

SteadyInputs::SteadyInputs(const Context& recursion) : Published(kHandle), recursion_(recursion) {}

SteadyInputs::Input* SteadyInputs::of(const JoinSpec& spec, const Context& context) {
  auto* self = context.find<SteadyInputs>(kHandle);
  if (self == nullptr || !spec.feeds.empty() || spec.step.distribution != JoinStep::Distribution::Any) return nullptr;
  for (const Side side : {Right, Left}) {
    if (!self->is_steady(spec, side, context)) continue;
    Context lasting = self->recursion_;
    lasting.counters = context.counters;
    const std::lock_guard lock(self->mutex_);
    Input& input = self->inputs_.try_emplace(&spec, side, lasting).first->second;
    return ++input.rounds > kRoundsWithoutIndex && !input.too_large ? &input : nullptr;
  }
  return nullptr;
}

// What was made outside the recursion stays the same throughout it. Held rows that are given by themselves would carry
// their matches into the next round.
bool SteadyInputs::is_steady(const JoinSpec& spec, Side side, const Context& context) const {
  const auto& handles = spec.sides[side].steady_over;
  return handles && !spec.gives_lone_rows(side) && context.outer_row == recursion_.outer_row &&
         std::ranges::all_of(*handles, [&](std::uint32_t handle) {
           return context.find<Published>(handle) == recursion_.find<Published>(handle);
         });
}

}  // namespace sluice::execution
