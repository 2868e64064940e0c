#include "executor/join/key_partitions.h"

#include <map>

#include "core/hash.h"
#include "executor/rows/key_table.h"

namespace sluice::execution {

void KeyPartitions::set_skewed_keys_apart(const JoinSide& side, std::span<const Batch> sample, const Context& context) {
  constexpr std::size_t kSampleRows = 8192;
  constexpr double kLeastEvidence = 4;
  if (regular_ == 1) return;
  const Settings& settings = context.run->request().settings;
  const double sensitivity = settings.real("skew_sensitivity_threshold");
  std::size_t rows = 0;
  for (const Batch& batch : sample) rows += batch.rows;
  const double expected_rows = std::max(static_cast<double>(rows), side.stage.node->rows);
  if (sensitivity < 0 || expected_rows < static_cast<double>(settings.integer("skew_rowcount_threshold"))) return;
  std::map<std::uint64_t, double> counts;
  std::size_t sampled = 0;
  for (const Batch& batch : sample) {
    std::vector<RowIndex> chosen;
    // Uneven steps, since even ones could miss a key that comes at regular intervals.
    for (RowIndex row = 0; row < batch.rows; row += 1 + hash_integer(row) % (2 * rows / kSampleRows + 1))
      chosen.push_back(row);
    const HashedKeys keys(key_columns(batch, side.keys).gather(chosen));
    for (const std::uint64_t hash : keys.hashes) ++counts[hash];
    sampled += chosen.size();
  }
  const double threshold = sensitivity * static_cast<double>(sampled) / static_cast<double>(regular_);
  for (const auto& [hash, count] : counts) {
    if (count > std::max(kLeastEvidence, threshold)) skewed_.push_back(hash);
  }
}

std::string KeyPartitions::describe(const Context& context) const {
  if (regular_ == 1) return {};
  std::string text = " in " + std::to_string(regular_) + " partitions";
  if (context.run->request().settings.flag("skew_explain")) text += ", skewed keys: " + std::to_string(skewed_.size());
  return text;
}

}  // namespace sluice::execution
