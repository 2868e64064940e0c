#pragma once

#include <optional>

#include "executor/rows/key_table.h"
#include "executor/runtime/task.h"

namespace sluice::execution {

// The keys of one feed of a dependent join, on their way from its build side to source scans. Thread-safe.
class KeyCollector final : public Published {
 public:
  struct Limits {
    double most_keys;  // beyond this no scan wants a list, and only the range is kept
    // The keys to expect when they are likely to come slowly, so that scans should start on the first ones; else 0.
    double trickling_keys;
  };

  KeyCollector(std::uint32_t handle, std::span<const Type> types, Limits limits);

  void add(const Context& context, const Batch& keys);
  void complete();

  const Limits& limits() const { return limits_; }

  // Waits for all keys and returns false; or returns true as soon as there are `enough`, and then keeps every key
  // that follows.
  bool await(const Context& context, std::size_t enough = ~std::size_t{0});
  // Waits for `least` keys past `first`, or the last one, and returns at most `most` of them.
  Batch await_keys(const Context& context, std::size_t first, std::size_t least, std::size_t most);

  // These two are for when all keys are there.
  std::optional<Batch> list() const;  // nullopt when there were too many
  Batch range() const;                // the least and the greatest of each column, if there are any keys

 private:
  Limits limits_;
  Monitor monitor_;
  std::optional<KeyTable> distinct_;
  Batch range_;  // once `distinct_` is given up
  bool list_promised_ = false;
  bool complete_ = false;
};

}  // namespace sluice::execution
