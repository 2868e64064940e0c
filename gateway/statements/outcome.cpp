#include "gateway/statements/outcome.h"

#include <optional>
#include <utility>

#include "planner/plan_cache.h"

namespace sluice {
namespace {

class OneBatch : public RowStream {
 public:
  explicit OneBatch(Batch batch) {
    if (batch.rows > 0) batch_ = std::move(batch);
  }
  std::optional<Batch> next() override { return std::exchange(batch_, std::nullopt); }

 private:
  std::optional<Batch> batch_;
};

}  // namespace

ResultColumns columns_of(const std::shared_ptr<const CachedQuery>& query) { return {query, &query->bound().result}; }

ResultColumns named_columns(std::initializer_list<std::string_view> names, Type type) {
  std::vector<ResultColumn> columns;
  for (const std::string_view name : names) columns.push_back({std::string(name), {0, type}});
  return std::make_shared<const std::vector<ResultColumn>>(std::move(columns));
}

Outcome text_outcome(std::string tag, ResultColumns columns, std::span<const std::string> cells) {
  Batch batch{{}, cells.size() / columns->size()};
  for (std::size_t column = 0; column < columns->size(); ++column) {
    VectorBuilder values((*columns)[column].column.type);
    for (std::size_t i = column; i < cells.size(); i += columns->size())
      values.append(Datum::of<std::string_view>(cells[i]));
    batch.columns.push_back(values.finish());
  }
  return {std::move(tag), std::move(columns), std::make_unique<OneBatch>(std::move(batch))};
}

}  // namespace sluice
