#include "functions/aggregates/list_accumulator.h"

#include <algorithm>
#include <vector>

#include "core/error.h"

namespace sluice {
namespace {

// The rows of all groups lie in one set of columns, and each links to the one before it in its group.
class ListAccumulator final : public Accumulator {
 public:
  ListAccumulator(Combiner combine, std::span<const Type> argument_types, Type result_type, const EvalContext& context)
      : combine_(combine), result_type_(result_type), context_(context) {
    for (const Type type : argument_types) columns_.emplace_back(type);
  }

  void resize(std::size_t groups) override {
    if (groups > last_.size()) last_.resize(groups, kNoRow);
    charge();
  }

  void update(std::span<const Vector> arguments, Selection groups) override {
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].append_all(arguments[i].slice(0, groups.size()));
    for (const RowIndex group : groups) link(group);
    charge();
  }

  void merge(const Accumulator& other, Selection from, Selection into) override {
    const auto& source = static_cast<const ListAccumulator&>(other);
    std::vector<RowIndex> rows;
    for (std::size_t i = 0; i < from.size(); ++i) {
      source.list_rows(from[i], rows);
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        columns_[column].append_rows(source.columns_[column].view(), rows);
      }
      for (std::size_t left = rows.size(); left > 0; --left) link(into[i]);
    }
    charge();
  }

  Vector finish(std::size_t first, std::size_t count) override {
    std::vector<Vector> columns;
    for (const VectorBuilder& column : columns_) columns.push_back(column.view());
    Vector result(result_type_, count);
    std::vector<RowIndex> rows;
    for (std::size_t i = 0; i < count; ++i) {
      list_rows(first + i, rows);
      const Element value =
          rows.empty() ? Element() : combine_({columns, rows, result_type_, context_, result.arena()});
      value ? result.set(i, *value) : result.set_null(i);
    }
    return result;
  }

 private:
  void link(RowIndex group) {
    if (previous_.size() == kNoRow) throw SqlError(SqlState::ProgramLimitExceeded, "too many rows to aggregate");
    previous_.push_back(last_[group]);
    last_[group] = static_cast<RowIndex>(previous_.size() - 1);
  }

  void list_rows(std::size_t group, std::vector<RowIndex>& rows) const {
    rows.clear();
    for (RowIndex row = last_[group]; row != kNoRow; row = previous_[row]) rows.push_back(row);
    std::reverse(rows.begin(), rows.end());
  }

  void charge() { charge_.set((last_.capacity() + previous_.capacity()) * sizeof(RowIndex)); }

  Combiner combine_;
  Type result_type_;
  EvalContext context_;
  std::vector<VectorBuilder> columns_;
  std::vector<RowIndex> last_;      // by group
  std::vector<RowIndex> previous_;  // by row
  MemoryCharge charge_;
};

}  // namespace

std::unique_ptr<Accumulator> make_list_accumulator(Combiner combine, std::span<const Type> argument_types,
                                                   Type result_type, const EvalContext& context) {
  return std::make_unique<ListAccumulator>(combine, argument_types, result_type, context);
}

}  // namespace sluice
