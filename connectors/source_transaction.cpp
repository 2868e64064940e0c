#include "connectors/source_transaction.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "connectors/driver/source_errors.h"
#include "connectors/knowledge/source_keeper.h"
#include "connectors/pool/source_session.h"
#include "connectors/statement_access.h"

namespace sluice {
namespace {

// Plans are shared by the version of their catalog, so these are far from those that are published.
std::uint64_t private_catalog_version() {
  static std::atomic<std::uint64_t> last = std::uint64_t{1} << 62U;
  return ++last;
}

TablePtr find_table(const SourceSchemas& source, const std::string& schema_name, const std::string& name) {
  for (const auto& schema : source.schemas) {
    if (schema->name == schema_name && schema->tables.contains(name)) return schema->tables.at(name);
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<SourceSession> SourceTransaction::held(const SourceKeeper& keeper, const AccessOptions& options) const {
  const std::string& source = keeper.config()->name;
  const auto found = std::find_if(sessions_.begin(), sessions_.end(),
                                  [&](const auto& session) { return session->pool().config().name == source; });
  if (found == sessions_.end()) return nullptr;
  if (&(*found)->pool() != keeper.pool().get())
    throw source_error(source, SqlState::SerializationFailure, "its configuration changed during the transaction");
  if (!(*found)->serves(options.user)) {
    throw source_error(source, SqlState::ActiveTransaction,
                       "the transaction has used it under the account of another role");
  }
  if (writer_ && writer_->session == *found) check_usable();
  return *found;
}

void SourceTransaction::check_usable() const {
  if (writer_->failure) throw SqlError(*writer_->failure);
}

// A snapshot cannot pass to another transaction, so one that may come to write begins as such.
std::shared_ptr<SourceSession> SourceTransaction::for_reading(const std::shared_ptr<SourceKeeper>& keeper,
                                                              const AccessOptions& options,
                                                              Cancellation& cancellation) {
  std::shared_ptr<SourceSession> session = held(*keeper, options);
  if (session || !options.holds_snapshots) return session;
  std::optional<Isolation> level;
  if (options.write_level && keeper->config()->writable && keeper->pool()->driver().writes)
    level = std::max(*options.write_level, Isolation::RepeatableRead);
  return sessions_.emplace_back(
      std::make_shared<SourceSession>(keeper, options.user, SourceSession::Span::Transaction, cancellation, level));
}

void SourceTransaction::check_may_write_to(const std::string& source) const {
  if (!writer_ || writer_->keeper->config()->name == source) return;
  throw SqlError(SqlState::FeatureNotSupported, "cannot write to source {}: the transaction has written to source {}",
                 quoted(source), quoted(writer_->keeper->config()->name))
      .with_hint("A transaction may write to one source. Commit, and write to the other in the next.");
}

std::shared_ptr<SourceSession> SourceTransaction::for_writing(const std::shared_ptr<SourceKeeper>& keeper,
                                                              const AccessOptions& options,
                                                              Cancellation& cancellation) {
  const std::string& source = keeper->config()->name;
  check_may_write_to(source);
  std::shared_ptr<SourceSession> session = for_reading(keeper, options, cancellation);
  if (!session) {
    session = sessions_.emplace_back(std::make_shared<SourceSession>(
        keeper, options.user, SourceSession::Span::Transaction, cancellation, options.write_level));
  }
  if (!session->writes())
    throw source_error(source, SqlState::ReadOnlyTransaction, "the transaction began there as a read-only one");
  if (!writer_) writer_ = Writer{keeper, session, savepoints_, session->keeps_snapshot() ? 0 : savepoints_};
  for (std::size_t& sent = writer_->savepoints_sent; sent < savepoints_; ++sent)
    session->run_command(fmt::format("SAVEPOINT s{}", sent));
  return session;
}

void SourceTransaction::release(std::size_t savepoint) {
  savepoints_ = savepoint;
  if (!writer_) return;
  const std::size_t first_sent =
      std::max(savepoint, writer_->session->keeps_snapshot() ? 0 : writer_->savepoints_before);
  const std::size_t sent = writer_->savepoints_sent;
  writer_->savepoints_before = std::min(writer_->savepoints_before, savepoint);
  writer_->savepoints_sent = std::min(sent, savepoint);
  if (first_sent >= sent) return;
  check_usable();
  writer_->session->run_command(fmt::format("RELEASE SAVEPOINT s{}", first_sent));
}

void SourceTransaction::roll_back_to(std::size_t savepoint) noexcept {
  savepoints_ = savepoint + 1;
  if (!writer_) return;
  const bool undoes_all = savepoint < writer_->savepoints_before;
  if (undoes_all && !writer_->session->keeps_snapshot()) {
    std::erase(sessions_, writer_->session);
    writer_.reset();
    return;
  }
  if (savepoint < writer_->savepoints_sent && !writer_->failure) {
    writer_->savepoints_sent = savepoints_;
    writer_->base = nullptr;
    try {
      writer_->session->run_command(fmt::format("ROLLBACK TO SAVEPOINT s{}", savepoint));
    } catch (const std::exception& failure) {
      writer_->failure = transaction_rolled_back(writer_->keeper->config()->name).with_detail(failure.what());
    }
  }
  if (undoes_all && !writer_->failure) writer_.reset();
}

void SourceTransaction::commit() {
  if (writer_) {
    check_usable();
    writer_->session->commit();
  }
  note_committed();
}

void SourceTransaction::note_committed() {
  if (writer_ && !writer_->defined.empty()) writer_->keeper->request_refresh(SourceKeeper::Reading::Definitions);
  roll_back();
}

void SourceTransaction::roll_back() noexcept {
  writer_.reset();
  sessions_.clear();
  savepoints_ = 0;
}

void SourceTransaction::note_definition(std::string schema, std::string name) {
  writer_->defined.emplace_back(std::move(schema), std::move(name));
  writer_->base = nullptr;
}

std::shared_ptr<const Catalog> SourceTransaction::catalog_over(std::shared_ptr<const Catalog> catalog,
                                                               Cancellation& cancellation) {
  if (!writer_ || writer_->defined.empty() || writer_->failure) return catalog;
  if (writer_->base == catalog) return writer_->catalog;
  SourceSchemas seen;
  writer_->session->use_connection(
      cancellation, [&](Connection& connection) { seen = writer_->keeper->schemas_seen_by(connection, cancellation); });
  std::vector<std::shared_ptr<const Schema>> schemas = catalog->schemas();
  for (std::shared_ptr<const Schema>& schema : schemas) {
    std::shared_ptr<Schema> changed;
    for (const auto& [schema_name, name] : writer_->defined) {
      if (schema_name != schema->name) continue;
      if (!changed) schema = changed = std::make_shared<Schema>(*schema);
      changed->tables.erase(name);
      if (TablePtr table = find_table(seen, schema_name, name)) changed->tables.emplace(name, std::move(table));
    }
  }
  writer_->catalog = std::make_shared<const Catalog>(private_catalog_version(), std::move(schemas), catalog->config());
  writer_->base = std::move(catalog);
  return writer_->catalog;
}

}  // namespace sluice
