#include <memory>
#include <vector>

#include "core/compare.h"
#include "core/error.h"
#include "functions/accumulator.h"
#include "functions/aggregates/families.h"
#include "functions/aggregates/state_array.h"

namespace sluice {
namespace {

using namespace types;

enum class Standing : std::uint8_t { Rank, DenseRank, PercentRank, CumulativeShare };

// Where a row would stand among a group's rows. For n sort keys, the arguments are that row's n values, the n keys,
// and n constants that give each key's direction.
class HypotheticalAccumulator final : public Accumulator {
 public:
  HypotheticalAccumulator(std::span<const Type> argument_types, Type result_type, Standing standing)
      : result_type_(result_type), standing_(standing) {
    const std::size_t keys = argument_types.size() / 3;
    for (const Type type : argument_types.subspan(keys, keys)) distinct_.emplace_back(type);
  }

  void resize(std::size_t groups) override { tallies_.grow_to(groups); }

  void update(std::span<const Vector> arguments, Selection groups) override {
    for (std::size_t row = 0; row < groups.size(); ++row) {
      Tally& tally = tallies_[groups[row]];
      const int order = compare_with_direct(arguments, row);
      ++tally.rows;
      tally.peers += order == 0 ? 1 : 0;
      if (order >= 0) continue;
      if (standing_ != Standing::DenseRank || starts_run(tally, arguments.subspan(distinct_.size()), row))
        ++tally.before;
    }
  }

  void merge(const Accumulator& /*other*/, Selection /*from*/, Selection /*into*/) override {
    throw unsupported("a hypothetical-set aggregate over parts of its input");
  }

  Vector finish(std::size_t first, std::size_t count) override {
    Vector results(result_type_, count);
    for (std::size_t row = 0; row < count; ++row) results.set(row, standing_of(tallies_[first + row]));
    return results;
  }

 private:
  static constexpr std::int64_t kDescending = 1;
  static constexpr std::int64_t kNullsFirst = 2;

  struct Tally {
    std::int64_t rows;
    std::int64_t before;
    std::int64_t peers;
    std::size_t last_distinct;
  };

  static int compare_cells(const Vector& left, std::size_t left_row, const Vector& right, std::size_t right_row,
                           std::int64_t direction) {
    if (left.is_null(left_row) || right.is_null(right_row)) {
      const int order = static_cast<int>(left.is_null(left_row)) - static_cast<int>(right.is_null(right_row));
      return (direction & kNullsFirst) != 0 ? -order : order;
    }
    const int order = ordering_for(left.type()).compare(left.datum(left_row), right.datum(right_row), left.type());
    return (direction & kDescending) != 0 ? -order : order;
  }

  int compare_with_direct(std::span<const Vector> arguments, std::size_t row) const {
    const std::size_t keys = distinct_.size();
    int order = 0;
    for (std::size_t key = 0; key < keys && order == 0; ++key) {
      order = compare_cells(arguments[keys + key], row, arguments[key], row,
                            arguments[2 * keys + key].get<std::int64_t>(row));
    }
    return order;
  }

  // Whether the row differs from the group's last one, in which case it is remembered.
  bool starts_run(Tally& tally, std::span<const Vector> keys, std::size_t row) {
    bool is_repeat = tally.before > 0;
    for (std::size_t key = 0; key < distinct_.size() && is_repeat; ++key) {
      is_repeat = compare_cells(keys[key], row, distinct_[key].view(), tally.last_distinct, 0) == 0;
    }
    if (is_repeat) return false;
    tally.last_distinct = distinct_.front().size();
    for (std::size_t key = 0; key < distinct_.size(); ++key) distinct_[key].append_row(keys[key], row);
    return true;
  }

  Datum standing_of(const Tally& tally) const {
    const auto share = [](std::int64_t part, std::int64_t whole) {
      return Datum::of(whole == 0 ? 0.0 : static_cast<double>(part) / static_cast<double>(whole));
    };
    if (standing_ == Standing::PercentRank) return share(tally.before, tally.rows);
    if (standing_ == Standing::CumulativeShare) return share(tally.before + tally.peers + 1, tally.rows + 1);
    return Datum::of(tally.before + 1);
  }

  Type result_type_;
  Standing standing_;
  std::vector<VectorBuilder> distinct_;  // by key
  StateArray<Tally> tallies_;
};

template <Standing Wanted>
std::unique_ptr<Accumulator> hypothetical(std::span<const Type> argument_types, Type result_type,
                                          const EvalContext& /*context*/) {
  return std::make_unique<HypotheticalAccumulator>(argument_types, result_type, Wanted);
}

constexpr unsigned kOfHypotheticalRow = OrderedSet | OrderSensitive | Hypothetical | Variadic | SeesNulls | NeverFails;

constexpr Function kFunctions[] = {
    {"rank", {Any}, Int8, Immutable, hypothetical<Standing::Rank>, kOfHypotheticalRow},
    {"dense_rank", {Any}, Int8, Immutable, hypothetical<Standing::DenseRank>, kOfHypotheticalRow},
    {"percent_rank", {Any}, Float8, Immutable, hypothetical<Standing::PercentRank>, kOfHypotheticalRow},
    {"cume_dist", {Any}, Float8, Immutable, hypothetical<Standing::CumulativeShare>, kOfHypotheticalRow},
};

}  // namespace

Family hypothetical_set_family() { return {"Hypothetical-set aggregates", kFunctions}; }

}  // namespace sluice
