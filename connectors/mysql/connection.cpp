#include <fcntl.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "connectors/driver/connecting.h"
#include "connectors/driver/native_statement.h"
#include "connectors/driver/socket_wait.h"
#include "connectors/driver/source_errors.h"
#include "connectors/driver/statement_cache.h"
#include "connectors/driver/writable_connection.h"
#include "connectors/mysql/bindings.h"
#include "connectors/mysql/errors.h"
#include "connectors/mysql/handle.h"
#include "connectors/mysql/mysql_driver.h"
#include "connectors/mysql/result_columns.h"
#include "connectors/mysql/session.h"
#include "connectors/waiting.h"
#include "core/scheduling.h"

namespace sluice {
namespace {

using std::chrono::milliseconds;

constexpr std::chrono::seconds kKillPatience{1};
constexpr int kFetchFailed = 1;  // from mysql_stmt_fetch(), which has no name for it

void keep_alive(int socket) {
  const auto set = [&](int level, int option, int value) { setsockopt(socket, level, option, &value, sizeof value); };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
  set(IPPROTO_TCP, TCP_KEEPCNT, kKeepAliveProbes);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, kUnacknowledgedMilliseconds);
}

// The library closes its descriptor when a read fails, and the number may then go to another connection. A copy stays
// ours.
class SocketCopy {
 public:
  SocketCopy(std::string_view source, int socket) : descriptor_(fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
    if (descriptor_ < 0) throw source_unreachable(source, std::generic_category().message(errno));
  }
  ~SocketCopy() { close(descriptor_); }
  SocketCopy(const SocketCopy&) = delete;
  SocketCopy& operator=(const SocketCopy&) = delete;

  operator int() const { return descriptor_; }

 private:
  int descriptor_;
};

// Every query is a prepared statement, whose binary rows keep all the bits of a float.
class MysqlConnection final : public WritableConnection {
 public:
  MysqlConnection(const SourceConfig& config, MysqlEndpoint endpoint)
      : WritableConnection(config.name),
        endpoint_(std::move(endpoint)),
        handle_(endpoint_.connect(config.connect_timeout)),
        socket_(config.name, mysql_get_socket(handle_.get())),
        wait_(socket_),
        silence_limit_(silence_limit(config)) {
    const bool is_mariadb = mariadb_connection(handle_.get()) != 0;
    const std::string_view version = mysql_get_server_info(handle_.get());
    server_.dialect = is_mariadb ? "mariadb" : "mysql";
    server_.version = version.substr(0, version.find('-'));
    server_.backend = static_cast<std::int64_t>(mysql_thread_id(handle_.get()));
    server_.identifier_quote = '`';
    server_.brief_select =
        is_mariadb ? "SET STATEMENT max_statement_time = 0.2 FOR SELECT" : "SELECT /*+ MAX_EXECUTION_TIME(200) */";
    server_.random_fraction = "RAND()";
    for (const std::string& sql : mysql_session_statements(config, is_mariadb)) {
      if (mysql_query(handle_.get(), sql.c_str()) != 0)
        throw source_unreachable(config.name, mysql_error(handle_.get()));
    }
    if (config.writable && is_mariadb) {
      // Versions that have it refuse to change a row that has changed since the snapshot, as PostgreSQL does.
      detects_conflicts_ = mysql_query(handle_.get(), "SET innodb_snapshot_isolation = 0") == 0;
    }
    keep_alive(socket_);
    fcntl(socket_, F_SETFL, fcntl(socket_, F_GETFL) | O_NONBLOCK);
    mysql_optionsv(handle_.get(), MARIADB_OPT_IO_WAIT, &MysqlConnection::wait_for_socket);
  }

  // The handle goes first, so that its statements are closed without a word to the server.
  ~MysqlConnection() override {
    const Call call(*this, nullptr);
    handle_.reset();
  }

  // The library cannot send a statement without waiting for its first rows, so that is left to next().
  void start(const SourceQuery& query, Cancellation& cancellation) override {
    Connection::start(query, cancellation);
    is_write_ = false;
  }

  void start_write(const SourceQuery& query, RowStream* /*copied*/, Cancellation& cancellation) override {
    start(query, cancellation);
    is_write_ = true;
    rows_changed_ = 0;
  }

  void commit() override {
    run_to_end("COMMIT");
    in_snapshot_ = false;
  }

  std::vector<TableColumn> describe_native(const SourceQuery& query, Cancellation& cancellation) override {
    start(query, cancellation);
    const Call call(*this, cancellation_);
    catch_up();
    fresh_.reset(mysql_stmt_init(handle_.get()));
    if (!fresh_) throw std::bad_alloc();
    statement_ = fresh_.get();
    if (mysql_stmt_prepare(statement_, query.sql.data(), query.sql.size()) != 0) fail_statement();
    if (mysql_stmt_param_count(statement_) != 0) throw has_parameters();
    // Some forms of SHOW tell their columns only with their rows.
    if (is_show(query.sql) && mysql_stmt_field_count(statement_) == 0 &&
        (mysql_stmt_execute(statement_) != 0 || mysql_stmt_store_result(statement_) != 0)) {
      fail_statement();
    }
    std::vector<TableColumn> columns = result_columns(statement_);
    end_query();
    return columns;
  }

  std::optional<Batch> next() override {
    const Call call(*this, cancellation_);
    if (statement_ == nullptr && !execute()) {
      cancellation_->check();
      end_query();
      return std::nullopt;
    }
    for (stalled_ = false; !result_.full() && (!stalled_ || result_.empty());) {
      const int status = mysql_stmt_fetch(statement_);
      if (status == kFetchFailed) fail_statement();
      if (status == MYSQL_NO_DATA) {
        cancellation_->check();  // a killed query may end as if it were complete
        end_query();
        return result_.take_last();
      }
      const std::size_t bytes = row_.append_to(result_);
      ++rows_changed_;
      bytes_read_ += bytes;
      wait_.received(bytes);
    }
    return result_.take();
  }

  void stop() noexcept override {
    const Call call(*this, nullptr);
    result_.clear();
    if (streaming_ && !broken_) discard_rows();
    if (broken_) shutdown(socket_, SHUT_RDWR);
    end_query();
  }

  void begin_snapshot(const std::string& /*shared_id*/) noexcept override {
    in_snapshot_ = true;
    send_unawaited("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  }

  void begin_writing(Isolation level) noexcept override { wanted_level_ = level; }

  void end_snapshot() noexcept override {
    wanted_level_.reset();
    writing_ = false;
    if (std::exchange(in_snapshot_, false)) send_unawaited("ROLLBACK");
  }

  bool alive(std::chrono::steady_clock::duration idle) override {
    return idle < kIdleBeforeCheck || !is_hung_up(socket_);
  }

 private:
  // The library's wait callback takes no argument of ours, so each thread notes whose call it is making.
  // Without a cancellation, the call gives up rather than wait, but for the end of a query that was killed.
  class Call {
   public:
    Call(MysqlConnection& connection, Cancellation* cancellation) {
      current = &connection;
      connection.call_cancellation_ = cancellation;
    }
    ~Call() { current = nullptr; }

    static inline thread_local MysqlConnection* current = nullptr;
  };

  static int wait_for_socket(my_socket /*socket*/, my_bool reading, int /*timeout*/) {
    return Call::current != nullptr && Call::current->wait(reading != 0) ? 1 : -1;
  }

  // A cancel kills the query and reads on to its error, which keeps the connection and its snapshot.
  bool wait(bool reading) noexcept {
    if (call_cancellation_ != nullptr && !killed_until_) {
      try {
        const Deadline slow = deadline_after(kPauseInRows);
        give_way();
        silent_ = reading ? !wait_.until_readable(*call_cancellation_, silence_limit_)
                          : call_cancellation_->wait_for(socket_, POLLOUT, silence_limit_) == 0;
        stalled_ |= time_until(slow).count() == 0;
        return !silent_;
      } catch (const SqlError&) {
        kill_query();
      }
    }
    if (streaming_ && !killed_until_) kill_query();
    wait_.end_result();
    pollfd watched{socket_, static_cast<short>(reading ? POLLIN : POLLOUT), 0};
    return killed_until_ && poll(&watched, 1, static_cast<int>(time_until(*killed_until_).count())) > 0;
  }

  void kill_query() noexcept {
    killed_until_ = deadline_after(kKillPatience);
    try {
      const MysqlHandle killer = endpoint_.connect(kKillPatience);
      mysql_query(killer.get(), fmt::format("KILL QUERY {}", server_.backend).c_str());
    } catch (const std::exception&) {
      broken_ = true;  // closing the connection is the one way left
    }
  }

  // Rows that have arrived are skipped. The query is killed at the first wait, or when they go on and on.
  void discard_rows() noexcept {
    int status = 0;
    for (std::size_t rows = 1; status == 0 || status == MYSQL_DATA_TRUNCATED; ++rows) {
      if (rows % kBatchRows == 0 && !killed_until_) kill_query();
      if (rows % kBatchRows == 0 && time_until(*killed_until_).count() == 0) broken_ = true;
      if (broken_) return;
      status = mysql_stmt_fetch(statement_);
    }
    broken_ |=
        status == kFetchFailed && (breaks_mysql_connection(statement_error()) || ends_transaction(statement_error()));
  }

  // After these the source may have rolled back, and would commit each later statement by itself.
  bool ends_transaction(unsigned int error) const {
    return writing_ &&
           (error == ER_LOCK_DEADLOCK || error == ER_CHECKREAD || (error == ER_LOCK_WAIT_TIMEOUT && !is_write_));
  }

  // One command at a time may be unanswered. The next is sent once its answer has come.
  void send_unawaited(std::string_view sql) noexcept {
    const Call call(*this, nullptr);
    pollfd answer{socket_, POLLIN, 0};
    if (unanswered_ && poll(&answer, 1, 0) <= 0) {
      deferred_ = sql;
      return;
    }
    deferred_ = {};
    broken_ = broken_ || (unanswered_ && mysql_read_query_result(handle_.get()) != 0) ||
              mysql_send_query(handle_.get(), sql.data(), sql.size()) != 0;
    unanswered_ = true;
  }

  void catch_up() {
    if (std::exchange(unanswered_, false) && mysql_read_query_result(handle_.get()) != 0) fail_command();
    const std::string_view sql = std::exchange(deferred_, {});
    if (!sql.empty() && mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) fail_command();
    if (wanted_level_) begin_transaction(*std::exchange(wanted_level_, std::nullopt));
    cancellation_->check();
  }

  // In one round trip.
  void begin_transaction(Isolation level) {
    const bool keeps_snapshot = level != Isolation::ReadCommitted;
    std::vector<std::string> commands;
    if (detects_conflicts_ && std::exchange(detecting_conflicts_, keeps_snapshot) != keeps_snapshot)
      commands.push_back(fmt::format("SET innodb_snapshot_isolation = {}", keeps_snapshot));
    commands.push_back(fmt::format("SET TRANSACTION ISOLATION LEVEL {}", sql_name(level)));
    commands.push_back(
        fmt::format("START TRANSACTION READ WRITE{}", keeps_snapshot ? ", WITH CONSISTENT SNAPSHOT" : ""));
    in_snapshot_ = writing_ = true;
    for (const std::string& sql : commands) {
      if (mysql_send_query(handle_.get(), sql.data(), sql.size()) != 0) fail_command();
    }
    for (std::size_t answers = 0; answers < commands.size(); ++answers) {
      if (mysql_read_query_result(handle_.get()) != 0) fail_command();
    }
  }

  // False when the statement has no rows to give.
  bool execute() {
    catch_up();
    const std::string& sql = query_->sql;
    // Not every command can be prepared.
    if (is_write_ && query_->parameters.empty() && query_->columns.empty()) {
      if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0)
        fail(mysql_errno(handle_.get()), mysql_error(handle_.get()));
      rows_changed_ = mysql_affected_rows(handle_.get());
      return false;
    }
    const bool kept = query_->reusable && StatementCache<MysqlStatement>::admits(sql);
    const MysqlStatement* prepared = kept ? statements_.find(sql) : nullptr;
    if (prepared == nullptr) {
      if (kept) statements_.make_room();
      fresh_.reset(mysql_stmt_init(handle_.get()));
      if (!fresh_) throw std::bad_alloc();
      const auto count = static_cast<unsigned int>(query_->parameters.size());
      mysql_stmt_attr_set(fresh_.get(), STMT_ATTR_PREBIND_PARAMS, &count);
    }
    statement_ = prepared != nullptr ? prepared->get() : fresh_.get();
    MysqlParameters parameters(query_->parameters);
    if (!query_->parameters.empty() && mysql_stmt_bind_param(statement_, parameters.binds()) != 0) fail_statement();
    const int status = prepared != nullptr ? mysql_stmt_execute(statement_)
                                           : mariadb_stmt_execute_direct(statement_, sql.data(), sql.size());
    if (status != 0) fail_statement();
    streaming_ = mysql_stmt_field_count(statement_) > 0;
    if (kept && prepared == nullptr) statements_.insert(sql, std::move(fresh_));
    if (streaming_) {
      row_.bind(source_, *query_, statement_, result_);
    } else {
      rows_changed_ = mysql_stmt_affected_rows(statement_);
    }
    return streaming_;
  }

  void end_query() noexcept {
    fresh_.reset();
    statement_ = nullptr;
    wait_.end_result();
    killed_until_.reset();
    streaming_ = busy_ = false;
  }

  [[noreturn]] void fail(unsigned int error, std::string_view message) {
    streaming_ = false;
    broken_ |= breaks_mysql_connection(error) || ends_transaction(error);
    cancellation_->check();
    if (silent_) throw source_silent(source_);
    throw_mysql_error(source_, error, message);
  }
  // The library leaves an error that comes among the rows on the connection, not on the statement.
  unsigned int statement_error() const {
    return mysql_stmt_errno(statement_) != 0 ? mysql_stmt_errno(statement_) : mysql_errno(handle_.get());
  }
  [[noreturn]] void fail_statement() {
    fail(statement_error(),
         mysql_stmt_errno(statement_) != 0 ? mysql_stmt_error(statement_) : mysql_error(handle_.get()));
  }
  [[noreturn]] void fail_command() {
    broken_ = true;
    fail(mysql_errno(handle_.get()), mysql_error(handle_.get()));
  }

  MysqlEndpoint endpoint_;
  MysqlHandle handle_;
  SocketCopy socket_;
  SocketWait wait_;
  milliseconds silence_limit_;
  StatementCache<MysqlStatement> statements_;
  bool in_snapshot_ = false;
  std::optional<Isolation> wanted_level_;  // of a transaction that the next query is to begin
  bool writing_ = false;
  bool detects_conflicts_ = false;
  bool detecting_conflicts_ = false;
  bool unanswered_ = false;
  std::string_view deferred_;
  bool silent_ = false;
  Cancellation* call_cancellation_ = nullptr;

  // Of the current query.
  MYSQL_STMT* statement_ = nullptr;
  MysqlStatement fresh_;  // the statement, unless it came from the cache
  bool is_write_ = false;
  bool streaming_ = false;
  bool stalled_ = false;
  std::optional<Deadline> killed_until_;
  MysqlRow row_;
  ResultBuilder result_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_mysql(const SourceConfig& config, const std::optional<std::string>& password) {
  MysqlEndpoint endpoint{config.name, config.folder, parse_url(config.url)};
  endpoint.url.password = password;
  return std::make_unique<MysqlConnection>(config, std::move(endpoint));
}

}  // namespace sluice
