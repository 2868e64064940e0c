#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/table.h"
#include "core/cancellation.h"

namespace sluice {

class Gateway;
class Request;
class RowFile;

// A row of sys.matviews. Times are timestamptz.
struct MaterializedViewStatus {
  TablePtr view;
  std::string owner = {};
  std::chrono::microseconds interval{0};   // 0 when it has no schedule
  std::optional<std::int64_t> as_of = {};  // when the query for its rows began; none while it has no rows
  std::chrono::microseconds refresh_time{0};
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  bool refreshing = false;
  std::optional<std::int64_t> next_refresh = {};
  std::uint64_t refreshes = 0;  // since the gateway started
  std::uint64_t failures = 0;   // since the last success
  std::optional<std::int64_t> failed_at = {};
  std::optional<SqlError> error = {};
};

// The rows of the materialised views, and their refreshes. Thread-safe.
class MaterializedViews {
 public:
  explicit MaterializedViews(Gateway& gateway);
  ~MaterializedViews();
  MaterializedViews(const MaterializedViews&) = delete;
  MaterializedViews& operator=(const MaterializedViews&) = delete;

  // The refreshes that nobody asks for run between these two. The catalog must have every view at the start, or else
  // the rows of the others are deleted.
  void start();
  void stop();  // cancels them, and waits

  // Runs the view's query as its owner, after any refresh that is under way, and gives the number of rows. Readers
  // have the old rows until it ends, and for good if it throws.
  std::uint64_t refresh(const TablePtr& view, Request& request);
  void clear(const Table& view);  // also cancels a refresh
  bool is_populated(const Table& view);

  // Waits for the first rows of a view that is about to get them. Throws 55000 when it has none.
  std::shared_ptr<const RowFile> rows_of(const Table& view, Cancellation& cancellation);

  std::vector<MaterializedViewStatus> status();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice
