#include "connectors/statement_access.h"

#include <algorithm>
#include <utility>

#include "connectors/knowledge/source_keeper.h"
#include "connectors/pool/source_session.h"
#include "connectors/source_transaction.h"

namespace sluice {
namespace {

FetchRequest request_for(const Source& source, SourceQuery query, Cancellation& cancellation,
                         const AccessOptions& options) {
  if (!options.tag.empty()) {
    query.sql.insert(0, options.tag);
    query.reusable = false;
  }
  const std::uint64_t id = options.observer != nullptr ? options.observer->next_command_id() : 0;
  return {source, std::move(query), cancellation, options.observer, id, options.fetch_rows};
}

class StatementAccess final : public SourceAccess {
 public:
  explicit StatementAccess(AccessOptions options) : options_(std::move(options)) {}
  ~StatementAccess() override { finish(); }

  void add(std::shared_ptr<SourceSession> session) { sessions_.push_back(std::move(session)); }

  std::unique_ptr<RowStream> open(const Source& source, SourceQuery query, Cancellation& cancellation) override {
    return session_for(source).open(request_for(source, std::move(query), cancellation, options_));
  }
  std::size_t concurrency(const Source& source) const override { return session_for(source).concurrency(); }
  void finish() override {
    for (const auto& session : sessions_) session->finish();
  }

 private:
  SourceSession& session_for(const Source& source) const {
    for (const auto& session : sessions_) {
      if (&session->pool().config() == source.config.get()) return *session;
    }
    throw SqlError(SqlState::InternalError, "the plan does not list source {}", quoted(source.name));
  }

  AccessOptions options_;
  std::vector<std::shared_ptr<SourceSession>> sessions_;
};

}  // namespace

// Connections are taken in the order of their sources' names, so that no statements wait in a circle.
std::unique_ptr<SourceAccess> Federation::access(std::span<const SourceUse> uses, Cancellation& cancellation,
                                                 const AccessOptions& options) const {
  std::vector<const SourceUse*> ordered;
  ordered.reserve(uses.size());
  for (const SourceUse& use : uses) ordered.push_back(&use);
  std::sort(ordered.begin(), ordered.end(),
            [](auto* left, auto* right) { return left->source->name < right->source->name; });
  auto access = std::make_unique<StatementAccess>(options);
  for (const SourceUse* use : ordered) {
    using Span = SourceSession::Span;
    const std::shared_ptr<SourceKeeper> keeper = keeper_of(*use->source);
    std::shared_ptr<SourceSession> session =
        options.transaction != nullptr ? options.transaction->for_reading(keeper, options, cancellation) : nullptr;
    if (!session) {
      session = std::make_shared<SourceSession>(keeper, options.user,
                                                use->several_queries ? Span::Statement : Span::OneQuery, cancellation);
    }
    access->add(std::move(session));
  }
  return access;
}

std::unique_ptr<SourceAccess> Federation::access(std::span<const SourceUse> uses, Cancellation& cancellation) const {
  return access(uses, cancellation, {});
}

SqlError unknown_outcome(const std::string& source, const SqlError& cause) {
  return SqlError(SqlState::TransactionResolutionUnknown,
                  "it is unknown whether source {} has committed the transaction", quoted(source))
      .with_detail(cause.what())
      .with_hint("Look at the source's data before you run the transaction again.");
}

bool driver_writes(const SourceConfig& source) { return driver_for(source).writes; }

WriteAccess::WriteAccess(Federation& federation, std::shared_ptr<const Source> source, AccessOptions options,
                         Cancellation& cancellation)
    : source_(std::move(source)),
      options_(std::move(options)),
      cancellation_(cancellation),
      session_(options_.transaction->for_writing(federation.keeper_of(*source_), options_, cancellation)) {}

void WriteAccess::take_for_definitions() {
  session_->use_connection(cancellation_, [](WritableConnection& connection) {
    connection.retire();
    connection.run_to_end("SET SESSION TRANSACTION READ WRITE");
  });
}

std::uint64_t WriteAccess::run(SourceQuery query, const BatchSink& returned) {
  return send(std::move(query), nullptr, returned);
}

std::uint64_t WriteAccess::copy(SourceQuery query, RowStream& rows) { return send(std::move(query), &rows, nullptr); }

std::uint64_t WriteAccess::send(SourceQuery query, RowStream* copied, const BatchSink& returned) {
  std::uint64_t changed = 0;
  FetchRequest request = request_for(*source_, std::move(query), cancellation_, options_);
  request.rows_changed = &changed;
  request.copied = copied;
  const std::unique_ptr<RowStream> rows = session_->open(std::move(request));
  while (const std::optional<Batch> batch = rows->next()) {
    if (returned) returned(*batch);
  }
  return changed;
}

}  // namespace sluice
