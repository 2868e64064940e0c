#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "connectors/driver/driver.h"
#include "connectors/odbc/cursor_canceller.h"
#include "connectors/odbc/parameters.h"
#include "connectors/odbc/read_ahead.h"
#include "connectors/odbc/row_decoder.h"

namespace sluice {

// ODBC's calls block, so a query runs inside next(), and another thread cancels it.
class OdbcConnection final : public Connection {
 public:
  using CatalogCall = std::function<SQLRETURN(SQLHSTMT)>;

  OdbcConnection(const SourceConfig& config, const std::optional<std::string>& password);

  const OdbcHandle& handle() const { return handle_; }
  const OdbcProduct& product() const { return product_; }
  // The next query's rows come from this catalog function, in place of its SQL.
  void call_next(CatalogCall call) { catalog_call_ = std::move(call); }

  void start(const SourceQuery& query, Cancellation& cancellation) override;
  std::string start_and_share_snapshot(const SourceQuery& query, Cancellation& cancellation) override;
  std::vector<TableColumn> describe_native(const SourceQuery& query, Cancellation& cancellation) override;
  void start_native(const SourceQuery& query, Cancellation& cancellation) override;
  std::optional<Batch> next() override;
  void stop() noexcept override;
  void begin_snapshot(const std::string& shared_id) noexcept override;
  void end_snapshot() noexcept override;
  bool alive(std::chrono::steady_clock::duration idle) override;

 private:
  void connect(const SourceConfig& config, const std::string& settings);
  void set_up(const SourceConfig& config);
  std::size_t find_wide_bytes();
  OdbcHandle new_statement();
  void interrupt() const noexcept;  // on another thread
  void enter_shared_snapshot();
  void execute(const std::string& sql);
  void begin_transaction() noexcept;
  void execute_query();
  void execute_for_records(const RowDecoder::Context& context);
  RawRows read_block();
  void close_statement() noexcept;
  [[noreturn]] void fail(const OdbcFailure& failure);

  OdbcHandle handle_;
  OdbcProduct product_;
  std::size_t wide_bytes_ = 0;
  SQLULEN timeout_seconds_;
  OdbcHandle spare_;  // where a query is interrupted through a statement other than its own
  std::optional<CursorCanceller> cursor_canceller_;
  bool in_snapshot_ = false;
  bool snapshot_unused_ = false;
  std::string snapshot_id_;

  // Of the current query. Each of the last two uses what is above it.
  CatalogCall catalog_call_;
  bool is_native_ = false;
  ResultBuilder result_;
  std::unique_ptr<RowDecoder> decoder_;
  OdbcParameters parameters_;
  std::optional<RowFetcher> fetcher_;
  OdbcHandle statement_;
  std::optional<ReadAhead> read_ahead_;
};

}  // namespace sluice
