#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "executor/join/join_spec.h"

namespace sluice::execution {

// Splits the keys of a join by their hashes. Skewed keys go to further partitions, so that the others stay even.
class KeyPartitions {
 public:
  explicit KeyPartitions(std::size_t regular) : regular_(regular) {}

  // `sample` is rows of the side, all or the first ones. The skew settings say whether and how closely to look.
  void set_skewed_keys_apart(const JoinSide& side, std::span<const Batch> sample, const Context& context);

  std::size_t count() const { return regular_ + std::min(skewed_.size(), regular_ / 4 + 1); }
  std::size_t regular() const { return regular_; }
  std::string describe(const Context& context) const;

  std::size_t partition_of(std::uint64_t hash) const {
    if (!skewed_.empty()) {
      const auto found = std::ranges::lower_bound(skewed_, hash);
      if (found != skewed_.end() && *found == hash) return regular_ + (found - skewed_.begin()) % (count() - regular_);
    }
    // Few partitions take the top bits of the lower half, so each of many, which take its lowest, can be split again.
    const auto bits = static_cast<std::uint32_t>(hash);
    return regular_ == kOnDisk ? bits % kOnDisk : (bits * regular_) >> 32U;
  }

  static constexpr std::size_t kOnDisk = 32;

 private:
  std::size_t regular_;
  std::vector<std::uint64_t> skewed_;  // their hashes, in order
};

}  // namespace sluice::execution
