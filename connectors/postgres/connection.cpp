#include <algorithm>
#include <utility>

#include "connectors/driver/catalog_queries.h"
#include "connectors/driver/connecting.h"
#include "connectors/driver/native_statement.h"
#include "connectors/driver/source_errors.h"
#include "connectors/driver/statement_cache.h"
#include "connectors/driver/writable_connection.h"
#include "connectors/postgres/messages.h"
#include "connectors/postgres/postgres_driver.h"
#include "connectors/waiting.h"
#include "core/text/identifier.h"

namespace sluice {
namespace {

using std::chrono::milliseconds;

// A request is one write: any commands that set up the transaction, the query, and a Sync.
class PostgresConnection final : public WritableConnection {
 public:
  PostgresConnection(const SourceConfig& config, const std::optional<std::string>& password)
      : WritableConnection(config.name), channel_(config, password), silence_limit_(config.connect_timeout) {
    server_.dialect = "postgresql";
    server_.version = channel_.server_version();
    server_.snapshots = Snapshots::Shared;
    server_.random_fraction = "random()";
    Cancellation never;
    CatalogReader reader(*this, never);
    reader.read("SELECT pg_catalog.pg_backend_pid()", 1,
                [&](const CatalogRow& row) { server_.backend = row.integer(0); });
    if (server_.backend == channel_.announced_backend()) {
      reader.read(postgres_settings_query(config, SettingsFor::Session), 0, [](const CatalogRow&) {});
    } else {
      server_.backend = 0;
      pooler_settings_ = postgres_settings_query(config, SettingsFor::ReadingTransaction);
      pooler_write_settings_ = postgres_settings_query(config, SettingsFor::WritingTransaction);
    }
    silence_limit_ = silence_limit(config);
  }

  void start(const SourceQuery& query, Cancellation& cancellation) override {
    send_request(query, cancellation, Purpose::Read);
  }

  void start_write(const SourceQuery& query, RowStream* copied, Cancellation& cancellation) override {
    send_request(query, cancellation, copied != nullptr ? Purpose::Copy : Purpose::Write);
    if (copied != nullptr) send_rows(*copied);
  }

  // After a failure, the source answers a COMMIT by rolling back.
  void commit() override {
    run_to_end("COMMIT");
    if (rolled_back_) throw source_error(source_, SqlState::InFailedTransaction, "it rolled the transaction back");
  }

  std::string start_and_share_snapshot(const SourceQuery& query, Cancellation& cancellation) override {
    send_request(query, cancellation, Purpose::ReadAndShare);
    std::string id;
    while (commands_ > 0) {
      const PostgresChannel::Message message = await_message(cancellation, silence_limit_);
      if (message.type == 'D' && earlier_requests_ == 0) id = first_value(message.body);  // the last such row is the id
      handle(message);
    }
    return id;
  }

  std::vector<TableColumn> describe_native(const SourceQuery& query, Cancellation& cancellation) override {
    send_request(query, cancellation, Purpose::Describe);
    std::vector<TableColumn> columns;
    while (busy_) {
      const PostgresChannel::Message message = await_message(cancellation, silence_limit_);
      if (!track(message)) continue;
      if (message.type == 'E') throw_error_response(source_, message.body);
      if (message.type == 't' && BigEndianReader(message.body).read<std::uint16_t>() != 0) throw has_parameters();
      if (message.type == 'T') columns = read_result_columns(message.body);
    }
    return columns;
  }

  // It runs under the savepoint of a transaction that is never committed, and is undone before the next query.
  void start_native(const SourceQuery& query, Cancellation& cancellation) override {
    if (snapshot_ == Snapshot::None) begin_snapshot({});
    Connection::start_native(query, cancellation);
    ran_native_ = true;
  }

  std::optional<Batch> next() override {
    while (busy_) {
      const std::optional<PostgresChannel::Message> message = channel_.take();
      if (!message) {
        if (receive(*cancellation_, result_.empty() ? silence_limit_ : kPauseInRows)) continue;
        if (!result_.empty()) return result_.take();
        throw source_silent(source_);
      }
      if (message->type != 'D' || commands_ + earlier_requests_ > 0) {
        handle(*message);
        continue;
      }
      read_data_row(source_, *query_, message->body, result_);
      if (result_.full()) return result_.take();
    }
    return result_.take_last();
  }

  void stop() noexcept override {
    result_.clear();
    try {
      if (!broken_) abandon_request();
    } catch (const std::exception&) {
      broken_ = true;
    }
    busy_ = false;
  }

  void begin_snapshot(const std::string& shared_id) noexcept override {
    snapshot_ = Snapshot::Wanted;
    joined_snapshot_ = shared_id;
  }

  void begin_writing(Isolation level) noexcept override {
    snapshot_ = Snapshot::Wanted;
    write_level_ = level;
  }

  void end_snapshot() noexcept override {
    write_level_.reset();
    reading_ = false;
    if (std::exchange(snapshot_, Snapshot::None) != Snapshot::Open) return;
    // Hanging up within the transaction makes a pooler close its backend too, with any lock that is held there.
    if (retired_ && behind_pooler()) return;
    try {
      send_unawaited("ROLLBACK");
    } catch (const std::exception&) {
      broken_ = true;
    }
  }

  bool alive(std::chrono::steady_clock::duration idle) override {
    return idle < kIdleBeforeCheck || !channel_.hung_up();
  }

 private:
  enum class Snapshot : std::uint8_t { None, Wanted, Open };
  enum class Purpose : std::uint8_t { Read, ReadAndShare, Describe, Write, Copy };

  struct Prepared {
    std::string name;
    std::vector<Oid> parameters;
    std::vector<ResultField> fields;
  };

  // Behind a pooler each transaction may get another backend, and must leave nothing on it.
  bool behind_pooler() const { return !pooler_settings_.empty(); }

  void send_request(const SourceQuery& query, Cancellation& cancellation, Purpose purpose) {
    Connection::start(query, cancellation);
    failed_ = false;
    commands_ = 0;
    broken_ = true;  // unless the whole request goes out
    if (std::exchange(ran_native_, false)) add_command("ROLLBACK TO query");
    if (write_level_) {
      write_transaction_setup(purpose == Purpose::Read || purpose == Purpose::Describe);
    } else {
      write_setup(purpose == Purpose::ReadAndShare);
    }
    purpose == Purpose::Describe ? write_description_request(query) : write_query(query);
    if (purpose != Purpose::Copy) write_sync(channel_);
    flush();
  }

  void flush() {
    broken_ = true;  // unless all of it goes out
    channel_.flush(*cancellation_, silence_limit_);
    broken_ = false;
  }

  // The rows follow the COPY at once: if that has failed, the source skips them.
  void send_rows(RowStream& rows) {
    try {
      while (const std::optional<Batch> batch = rows.next()) {
        cancellation_->check();
        write_copy_data(channel_, *batch);
        flush();
        receive(*cancellation_, milliseconds(0));
        while (const auto message = channel_.take()) handle(*message);
      }
    } catch (...) {
      if (!broken_) end_copy(false);
      throw;
    }
    end_copy(true);
  }

  void end_copy(bool complete) {
    write_copy_end(channel_, complete);
    write_sync(channel_);
    flush();
  }

  void add_command(std::string_view sql) {
    write_command(channel_, sql);
    ++commands_;
  }

  // Reads stand in a read-only subtransaction, which is undone before the next write.
  void write_transaction_setup(bool reads) {
    if (std::exchange(snapshot_, Snapshot::Open) == Snapshot::Wanted) {
      add_command(fmt::format("BEGIN ISOLATION LEVEL {}, READ WRITE", sql_name(*write_level_)));
      if (behind_pooler()) add_command(pooler_write_settings_);
    }
    if (std::exchange(reading_, reads) == reads) return;
    if (reads) {
      for (const char* sql : {"SAVEPOINT reading", "SET TRANSACTION READ ONLY", "SAVEPOINT query"}) add_command(sql);
    } else {
      for (const char* sql : {"ROLLBACK TO reading", "RELEASE reading"}) add_command(sql);
    }
  }

  // In a snapshot, queries run under a savepoint, so that cancelling one does not abort the transaction.
  void write_setup(bool share) {
    const bool begins = snapshot_ == Snapshot::Wanted;
    if (begins) {
      add_command("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      if (!joined_snapshot_.empty()) add_command("SET TRANSACTION SNAPSHOT " + quote_literal(joined_snapshot_));
    }
    if (behind_pooler() && snapshot_ != Snapshot::Open) add_command(pooler_settings_);
    if (share && !begins) add_command("RELEASE query");  // a subtransaction cannot export
    if (share) add_command("SELECT pg_catalog.pg_export_snapshot()");
    if (share || begins) add_command("SAVEPOINT query");
    if (share) write_flush(channel_);
    if (begins) snapshot_ = Snapshot::Open;
  }

  void write_query(const SourceQuery& query) {
    std::vector<Oid> parameters = parameter_oids(query.parameters);
    const bool named = query.reusable && !behind_pooler() && StatementCache<Prepared>::admits(query.sql);
    prepared_ = named ? statements_.find(query.sql) : nullptr;
    if (prepared_ != nullptr && prepared_->parameters != parameters) forget_statement();
    described_ = prepared_ != nullptr;
    if (!described_) {
      if (named) prepared_ = &add_statement(query.sql, parameters);
      write_parse(channel_, statement_name(), query.sql, parameters);
    }
    write_bind(channel_, statement_name(), query);
    if (!described_) write_describe(channel_);
    write_execute(channel_);
  }

  void write_description_request(const SourceQuery& query) {
    prepared_ = nullptr;
    write_parse(channel_, "", query.sql, {});
    write_describe_statement(channel_);
  }

  std::string_view statement_name() const { return prepared_ != nullptr ? prepared_->name : std::string_view(); }

  Prepared& add_statement(const std::string& sql, const std::vector<Oid>& parameters) {
    if (const std::optional<Prepared> evicted = statements_.make_room()) write_close(channel_, evicted->name);
    return statements_.insert(sql, {fmt::format("s{}", ++statements_made_), parameters, {}});
  }

  // The Close goes out with the next request.
  void forget_statement() {
    write_close(channel_, statements_.remove_latest().name);
    prepared_ = nullptr;
  }

  void send_unawaited(std::string_view sql) {
    Cancellation never;
    write_command(channel_, sql);
    write_sync(channel_);
    channel_.flush(never, milliseconds(0));
    ++earlier_requests_;
  }

  bool receive(Cancellation& cancellation, milliseconds timeout) {
    try {
      const std::size_t bytes = channel_.receive(cancellation, timeout);
      bytes_read_ += bytes;
      return bytes > 0;
    } catch (const SqlError& error) {
      broken_ = error.state() == SqlState::ConnectionFailure && !cancellation.cancelled();
      throw;
    }
  }

  PostgresChannel::Message await_message(Cancellation& cancellation, milliseconds timeout) {
    for (;;) {
      if (const auto message = channel_.take()) return *message;
      if (!receive(cancellation, timeout)) throw source_silent(source_);
    }
  }

  // Follows the progress of requests. Returns whether the message belongs to the query itself.
  bool track(const PostgresChannel::Message& message) {
    if (message.type == 'E' && is_fatal_error(message.body)) {
      broken_ = true;
      throw_error_response(source_, message.body);
    }
    if (earlier_requests_ > 0) {
      if (message.type == 'Z') --earlier_requests_;
      return false;
    }
    if (message.type == 'E') {
      failed_ = true;
      broken_ = commands_ > 0;  // the transaction is not as it should be
      return true;
    }
    if (message.type == 'Z') {
      busy_ = false;
      channel_.end_result();
      if (write_level_ && message.body == "I") snapshot_ = Snapshot::None;
    }
    if (commands_ == 0) return true;
    if (message.type == 'C') --commands_;
    return false;
  }

  void handle(const PostgresChannel::Message& message) {
    if (!track(message)) return;
    if (message.type == 'E') throw_error_response(source_, message.body);
    if (message.type == '2' && described_) begin_result(source_, *query_, prepared_->fields, result_);
    if (message.type == 'C' && write_level_) {
      rows_changed_ = rows_in_tag(message.body);
      rolled_back_ = message.body.starts_with("ROLLBACK");
    }
    if (message.type != 'T') return;
    std::vector<ResultField> fields = read_row_description(message.body);
    begin_result(source_, *query_, fields, result_);
    if (prepared_ != nullptr) prepared_->fields = std::move(fields);
  }

  void discard_until(Deadline deadline) {
    Cancellation never;
    while (busy_) {
      if (const auto message = channel_.take()) {
        track(*message);
      } else if (time_until(deadline).count() == 0 || !receive(never, time_until(deadline))) {
        return;
      }
    }
  }

  // A cancel that reaches the backend between two messages of the request is ignored, so it may take several.
  void abandon_request() {
    constexpr int kMaxCancels = 5;
    discard_until(deadline_after(milliseconds(3)));
    for (int cancels = 0; busy_; ++cancels) {
      if (cancels == kMaxCancels || !channel_.request_cancel(std::chrono::seconds(2))) throw source_silent(source_);
      discard_until(deadline_after(milliseconds(400)));
    }
    if (failed_ && snapshot_ == Snapshot::Open && (reading_ || !write_level_)) send_unawaited("ROLLBACK TO query");
    if (prepared_ != nullptr && (failed_ || !described_)) forget_statement();
  }

  PostgresChannel channel_;
  milliseconds silence_limit_;
  std::string pooler_settings_;
  std::string pooler_write_settings_;
  StatementCache<Prepared> statements_;
  std::uint64_t statements_made_ = 0;
  Snapshot snapshot_ = Snapshot::None;
  std::string joined_snapshot_;
  std::optional<Isolation> write_level_;  // while the snapshot is a transaction that may write
  bool reading_ = false;                  // within that
  bool ran_native_ = false;
  int earlier_requests_ = 0;  // whose replies nobody waited for

  // Of the current request.
  Prepared* prepared_ = nullptr;
  bool described_ = false;
  bool failed_ = false;
  bool rolled_back_ = false;
  int commands_ = 0;  // that come before the query, and have yet to complete
  ResultBuilder result_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_postgres(const SourceConfig& config,
                                                const std::optional<std::string>& password) {
  return std::make_unique<PostgresConnection>(config, password);
}

std::string postgres_settings_query(const SourceConfig& config, SettingsFor scope) {
  const bool for_transaction = scope != SettingsFor::Session;
  const bool read_only = scope != SettingsFor::WritingTransaction;
  const std::pair<std::string_view, std::string> settings[] = {
      {for_transaction ? "transaction_read_only" : "default_transaction_read_only", read_only ? "on" : "off"},
      {"TimeZone", "UTC"},
      {"DateStyle", "ISO, MDY"},
      {"IntervalStyle", "postgres"},
      {"extra_float_digits", "3"},
      {"bytea_output", "hex"},
      {"standard_conforming_strings", "on"},
      {"statement_timeout", std::to_string(config.statement_timeout.count())},
      {"lock_timeout", std::to_string(config.lock_timeout.count())},
  };
  std::string sql = "SELECT";
  for (const auto& [name, value] : settings) {
    sql += fmt::format(" pg_catalog.set_config('{}', '{}', {}),", name, value, for_transaction);
  }
  sql.pop_back();
  return sql;
}

}  // namespace sluice
