#include "planner/trino/join_distribution.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/error.h"

namespace sluice {
namespace {

class DistributedTranslation final : public Translation {
 public:
  DistributedTranslation(std::shared_ptr<const Translation> inner, std::string_view property)
      : inner_(std::move(inner)), property_(property) {}

  SourceQuery render(const RenderArguments& arguments) const override {
    SourceQuery query = inner_->render(arguments);
    query.session_property = property_;
    return query;
  }
  std::string describe(const Bindings& bindings) const override {
    return fmt::format("/* {} */ {}", property_, inner_->describe(bindings));
  }

 private:
  std::shared_ptr<const Translation> inner_;
  std::string_view property_;
};

}  // namespace

std::shared_ptr<const Translation> with_join_distribution(std::shared_ptr<const Translation> translation,
                                                          const Plan& fragment, HintBook& hints) {
  const Tables tables = hints.empty() ? Tables() : tables_of(fragment);
  const auto is_here = [&](const HintTarget& target) {
    return std::all_of(target.tables.begin(), target.tables.end(),
                       [&](std::uint32_t table) { return tables.contains(table); });
  };
  std::optional<HintKind> chosen;
  for (const Hint* hint : hints.applicable()) {
    const bool distributes = hint->kind == HintKind::Replicated || hint->kind == HintKind::Partitioned;
    if (!distributes || chosen.value_or(hint->kind) != hint->kind ||
        !std::all_of(hint->targets.begin(), hint->targets.end(), is_here)) {
      continue;
    }
    chosen = hint->kind;
    hints.mark_used(*hint);
  }
  if (!chosen) return translation;
  return std::make_shared<DistributedTranslation>(std::move(translation), chosen == HintKind::Replicated
                                                                              ? "join_distribution_type=BROADCAST"
                                                                              : "join_distribution_type=PARTITIONED");
}

}  // namespace sluice
