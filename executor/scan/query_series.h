#pragma once

#include <optional>
#include <vector>

#include "executor/scan/key_collector.h"

namespace sluice::execution {

// The queries that one run of a source scan sends: one, one per chunk of keys, one per range of pages, or none.
class QuerySeries {
 public:
  // Waits for the keys that the first query needs.
  QuerySeries(const SourceScan& scan, double expected_rows, std::vector<Batch> shipped, const Context& context);

  std::size_t width() const { return width_; }  // how many of them are to run at once
  bool ended() const { return sent_ == count_; }
  bool next_is_ready() const { return !ended() && trickle_ == nullptr; }
  // May wait for keys, unless next_is_ready().
  std::optional<SourceQuery> next();

 private:
  void use_keys(const KeyUse& use, KeyCollector& collector);
  bool start_on_first_keys(const KeyUse& use, KeyCollector& collector);
  void use_list(const KeyUse& use, const Batch& keys);
  void split_by_pages();
  std::size_t connections() const;
  Batch sorted(const Batch& keys) const;
  Batch next_chunk();
  void note(std::string_view form);

  const SourceScan& scan_;
  double expected_rows_;
  std::vector<Batch> shipped_;
  Context context_;
  std::vector<KeyArgument> keys_;
  std::string strategy_;
  std::size_t count_ = 1;
  std::size_t sent_ = 0;
  std::size_t width_ = 1;
  bool by_pages_ = false;

  // When the keys of one feed go in chunks.
  const KeyUse* chunked_ = nullptr;
  Batch all_keys_;
  KeyCollector* trickle_ = nullptr;  // instead of `all_keys_`, while they still come
  std::size_t chunk_keys_ = 0;
  std::size_t keys_taken_ = 0;
};

}  // namespace sluice::execution
