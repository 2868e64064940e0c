#pragma once

#include <functional>
#include <optional>
#include <string>

#include "connectors/driver/driver.h"
#include "connectors/odbc/rowset.h"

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
  std::optional<Batch> next() override;
  void stop() noexcept override;
  void begin_snapshot(const std::string& shared_id) noexcept override;
  void end_snapshot() noexcept override;
  bool alive(std::chrono::steady_clock::duration idle) override;

 private:
  void connect(const SourceConfig& config, const std::string& settings);
  void set_up(const SourceConfig& config);
  std::size_t find_wide_bytes();
  bool sends_wide(std::string_view text) const;
  OdbcHandle new_statement();
  void bind_parameters();
  void execute();
  void close_statement() noexcept;
  void check(SQLRETURN status);

  OdbcHandle handle_;
  OdbcProduct product_;
  std::size_t wide_bytes_ = 0;
  bool in_snapshot_ = false;
  SQLULEN timeout_seconds_;

  struct Parameter {
    std::string bytes;
    SQLLEN length = 0;
  };

  // Of the current query. The statement points into the members above it.
  CatalogCall catalog_call_;
  std::vector<Parameter> parameters_;
  ResultBuilder result_;
  std::optional<OdbcRowset> rowset_;
  OdbcHandle statement_;
};

}  // namespace sluice
