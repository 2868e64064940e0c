#include "planner/placement/admitted_keys.h"

#include <algorithm>
#include <utility>

#include "planner/inspection.h"

namespace sluice {
namespace {

// The arguments of one key filter that are keys of a partition, by position.
using PartitionArguments = std::vector<std::pair<std::size_t, PartitionKey>>;

PartitionArguments partition_arguments(const Expr& filter, const RewriteContext& context) {
  PartitionArguments found;
  for (std::size_t position = 0; position < filter->arguments.size(); ++position) {
    const Expr& column = without_relabelling(filter->arguments[position]);
    const auto key =
        column->kind == ExprKind::Column ? context.partition_keys.find(column->index) : context.partition_keys.end();
    if (key != context.partition_keys.end()) found.emplace_back(position, key->second);
  }
  return found;
}

}  // namespace

decltype(KeyUse::admits) admitted_keys(const Plan& fragment, std::uint32_t feed, const RewriteContext& context) {
  if (context.partition_keys.empty()) return nullptr;
  std::vector<PartitionArguments> filters;
  const bool some_take_any_key = contains_node(fragment, [&](const Plan& node) {
    const auto* filter = node->as<Filter>();
    for (const Expr& term : conjuncts(filter != nullptr ? filter->predicate : nullptr)) {
      if (term->kind != ExprKind::KeyFilter || term->index != feed) continue;
      if (filters.emplace_back(partition_arguments(term, context)).empty()) return true;
    }
    return false;
  });
  if (some_take_any_key) return nullptr;
  return [filters = std::move(filters)](const Batch& keys, std::size_t row) {
    return std::any_of(filters.begin(), filters.end(), [&](const PartitionArguments& arguments) {
      return std::all_of(arguments.begin(), arguments.end(), [&](const auto& argument) {
        return argument.second.admits(keys.columns[argument.first].value(row));
      });
    });
  };
}

}  // namespace sluice
