#pragma once

#include <string>
#include <unordered_map>

#include "algebra/evaluator.h"
#include "core/spill_file.h"
#include "executor/runtime/run.h"

namespace sluice::execution {

using OuterRow = std::unordered_map<ColumnId, Value>;

// What an operator offers, under a handle, to operators below it: a join's keys, or a shared result.
class Published {
 public:
  explicit Published(std::uint32_t handle) : handle_(handle) {}
  virtual ~Published() = default;
  Published(const Published&) = delete;
  Published& operator=(const Published&) = delete;

 private:
  friend struct Context;
  std::uint32_t handle_;
  Published* outer_ = nullptr;
};

// Where in a run one operator stands. Cheap to copy; what it points to belongs to the operators above.
struct Context {
  Run* run;
  Cancellation* cancellation;  // of this branch of the plan
  NodeCounters* counters = nullptr;
  const OuterRow* outer_row = nullptr;
  Published* published = nullptr;

  Bindings bindings() const { return {run->request().session, run->request().parameters, outer_row}; }
  std::size_t batch_rows() const { return run->batch_rows(); }
  void check_cancellation() const {
    cancellation->check();
    run->count_cpu();
  }
  void record_strategy(std::string strategy) const { run->record(counters->strategy, std::move(strategy)); }
  // The lanes that are worth their threads for this many rows at hand.
  std::size_t lanes_for(std::size_t rows) const;

  Context publishing(Published& item) const;
  template <class Item>
  Item* find(std::uint32_t handle) const {
    for (Published* item = published; item != nullptr; item = item->outer_) {
      if (auto* found = item->handle_ == handle ? dynamic_cast<Item*>(item) : nullptr) return found;
    }
    return nullptr;
  }

  void record_memory(std::size_t bytes) const;
  // Whether an operator that holds `bytes` must stop growing. Leaves it room to grow by as much once more.
  bool must_spill(std::size_t bytes) const;
  // One of `shares` parts of the statement's memory, but no more than `most`.
  std::size_t memory_share(std::size_t shares, std::size_t most) const;
  void spill(SpillFile& file, const Batch& batch) const;
};

}  // namespace sluice::execution
