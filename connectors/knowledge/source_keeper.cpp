#include "connectors/knowledge/source_keeper.h"

#include <algorithm>
#include <utility>

#include "catalog/source_url.h"
#include "connectors/driver/catalog_queries.h"
#include "connectors/driver/source_errors.h"
#include "connectors/knowledge/sampling.h"
#include "connectors/knowledge/table_statistics.h"
#include "core/codec.h"

namespace sluice {
namespace {

using std::chrono::seconds;

constexpr seconds kTick{1};
constexpr seconds kRetryInterval{5};
// How long statements wait for a reading: until it has a connection, and then with and without a catalog to go on.
constexpr seconds kPatienceToConnect{2};
constexpr seconds kPatienceToRefresh{5};
constexpr seconds kPatienceToLoad{120};

double measure_round_trip(CatalogReader& reader) {
  std::chrono::duration<double, std::milli> least = seconds(60);
  // A busy machine delays some answers, and plans should not take that for distance.
  constexpr int kAttempts = 12;
  for (int attempt = 0; attempt < kAttempts && least.count() >= 1; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    reader.try_read("SELECT 1", 0, [](const CatalogRow&) {});  // a refusal takes a round trip too
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

std::string_view explained(Snapshots snapshots) {
  if (snapshots == Snapshots::None) return "none";
  return snapshots == Snapshots::Shared ? "shared by several connections" : "on one connection";
}

// Keeps the pointer when nothing differs, which is how a change is told.
template <class Part>
bool replace_if_changed(std::shared_ptr<const Part>& part, Part fresh) {
  if (part && *part == fresh) return false;
  part = std::make_shared<Part>(std::move(fresh));
  return true;
}

}  // namespace

SourceKeeper::SourceKeeper(std::shared_ptr<const SourceConfig> config, Services services)
    : config_(std::move(config)),
      services_(std::move(services)),
      pool_(std::make_shared<Pool>(config_, driver_for(*config_), services_.background)),
      saved_(load_knowledge(services_.store, *config_)),
      knowledge_(saved_),
      schemas_(std::make_shared<SourceSchemas>(build_schemas(
          config_, knowledge_, source_unreachable(config_->name, "it has not answered yet").what(), services_.oids))) {}

SourceKeeper::~SourceKeeper() { stop(); }

void SourceKeeper::start(RefreshIntervals intervals) {
  const std::lock_guard lock(mutex_);
  intervals_ = intervals;
  if (thread_.joinable()) return;
  patience_ = deadline_after(kPatienceToConnect);
  thread_ = std::thread([this] { run(); });
}

void SourceKeeper::stop() {
  stopping_.cancel(SqlError(SqlState::AdminShutdown, "source {} is being closed", quoted(config_->name)));
  if (thread_.joinable()) thread_.join();
}

std::shared_ptr<const SourceSchemas> SourceKeeper::schemas() const {
  const std::lock_guard lock(mutex_);
  return schemas_;
}

SourceKnowledge SourceKeeper::knowledge() const {
  const std::lock_guard lock(mutex_);
  return knowledge_;
}

SourceStatus SourceKeeper::status() const {
  const Pool::Usage usage = pool_->usage();
  const std::lock_guard lock(mutex_);
  SourceStatus status;
  status.name = config_->name;
  status.url = without_password(config_->url);
  status.dialect = schemas_->source->dialect;
  status.version = schemas_->source->version;
  status.state = ended_ == 0 ? "loading" : "up";
  if (!error_.empty()) status.state = "down";
  status.error = error_;
  if (knowledge_.description) status.snapshots = explained(knowledge_.description->snapshots);
  status.warnings = schemas_->warnings;
  if (!save_error_.empty()) status.warnings.push_back(save_error_);
  for (const auto& schema : schemas_->schemas) {
    status.schemas.push_back(schema->name);
    status.tables += schema->tables.size();
    for (const auto& entry : schema->tables) status.tables_with_statistics += entry.second->statistics ? 1 : 0;
  }
  status.connections = usage.idle + usage.leased;
  status.connections_in_use = usage.leased;
  status.max_connections = config_->max_connections;
  status.waiting = usage.waiting;
  status.round_trip_ms = knowledge_.round_trip_ms;
  return status;
}

void SourceKeeper::request_refresh(Reading reading, std::chrono::milliseconds max_age) {
  const bool with_statistics = reading == Reading::WithStatistics;
  const std::lock_guard lock(mutex_);
  const bool is_recent = begun_ == 0 || Clock::now() - (with_statistics ? statistics_read_at_ : begun_at_) < max_age;
  if (ended_ == begun_ && !is_recent) patience_ = deadline_after(kPatienceToConnect);
  wanted_ = std::max<std::uint64_t>(wanted_, is_recent ? begun_ : begun_ + 1);
  if (is_recent) return;
  statistics_wanted_ |= with_statistics;
  changed_.notify_all();
}

void SourceKeeper::await_refresh(Cancellation& cancellation) {
  const std::uint64_t wanted = wanted_;
  while (ended_ < wanted && !stopping_.cancelled()) {
    std::unique_lock lock(mutex_);
    const Deadline patience = patience_;
    lock.unlock();
    if (Clock::now() >= patience) return;
    wait_until(mutex_, changed_, cancellation, patience, [&] { return ended_ >= wanted || patience_ != patience; });
    cancellation.check();
  }
}

Deadline SourceKeeper::next_due() const {
  if (!error_.empty()) return begun_at_ + kRetryInterval;
  Deadline due = Deadline::max();
  if (intervals_.definitions.count() > 0) due = begun_at_ + intervals_.definitions;
  if (intervals_.statistics.count() > 0) due = std::min(due, statistics_read_at_ + intervals_.statistics);
  return due;
}

void SourceKeeper::run() {
  while (!stopping_.cancelled()) {
    pool_->close_idle_connections();
    if (!wait_until(mutex_, changed_, stopping_, deadline_after(kTick),
                    [&] { return wanted_ > begun_ || Clock::now() >= next_due(); })) {
      continue;
    }
    std::unique_lock lock(mutex_);
    ++begun_;
    begun_at_ = Clock::now();
    // Nobody waits for a source that has already kept them waiting in vain.
    if (error_.empty() || Clock::now() < patience_) patience_ = deadline_after(kPatienceToConnect);
    const bool with_statistics =
        std::exchange(statistics_wanted_, false) || !error_.empty() ||
        (intervals_.statistics.count() >= 0 && begun_at_ >= statistics_read_at_ + intervals_.statistics);
    if (with_statistics) statistics_read_at_ = begun_at_;
    lock.unlock();
    refresh(with_statistics);
    lock.lock();
    ended_ = begun_;
    changed_.notify_all();
    lock.unlock();
    try {
      save();
    } catch (const SqlError&) {
      continue;  // status() shows it, and the next save tries again
    }
  }
}

void SourceKeeper::refresh(bool with_statistics) {
  SourceKnowledge fresh = knowledge();
  std::string error;
  try {
    Lease lease = pool_->acquire(stopping_);
    {
      const std::lock_guard lock(mutex_);
      patience_ = deadline_after(fresh.description ? kPatienceToRefresh : kPatienceToLoad);
      changed_.notify_all();
    }
    read_catalog(lease, with_statistics, fresh);
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  if (stopping_.cancelled()) return;
  update(
      [&](SourceKnowledge& knowledge) {
        knowledge.description = fresh.description;
        knowledge.figures = fresh.figures;
        knowledge.round_trip_ms = fresh.round_trip_ms;
      },
      error);
}

SourceDescription SourceKeeper::describe(Connection& connection, Cancellation& cancellation) const {
  SourceDescription description = pool_->driver().describe(connection, *config_, cancellation);
  description.dialect = connection.server().dialect;
  description.version = connection.server().version;
  if (description.refinements.empty()) description.refinements = connection.server().refinements;
  description.snapshots = connection.server().snapshots;
  return description;
}

SourceSchemas SourceKeeper::schemas_seen_by(Connection& connection, Cancellation& cancellation) const {
  SourceKnowledge seen = knowledge();
  seen.description = std::make_shared<const SourceDescription>(describe(connection, cancellation));
  return build_schemas(config_, seen, {}, services_.oids);
}

void SourceKeeper::read_catalog(Lease& lease, bool with_statistics, SourceKnowledge& knowledge) {
  const Driver& driver = pool_->driver();
  CatalogReader reader(*lease, stopping_);
  if (knowledge.round_trip_ms == 0) knowledge.round_trip_ms = measure_round_trip(reader);
  if (replace_if_changed(knowledge.description, describe(*lease, stopping_)) || with_statistics) {
    replace_if_changed(knowledge.figures, driver.read_statistics(*lease, *knowledge.description, stopping_));
  }
}

void SourceKeeper::update(const std::function<void(SourceKnowledge&)>& change,
                          const std::optional<std::string>& error) {
  const std::lock_guard writing(writer_mutex_);
  SourceKnowledge fresh = knowledge_;
  change(fresh);
  const bool differs = fresh != knowledge_ || (!fresh.description && error && error != error_);
  const auto schemas =
      differs
          ? std::make_shared<const SourceSchemas>(build_schemas(config_, fresh, error.value_or(error_), services_.oids))
          : schemas_;
  {
    const std::lock_guard lock(mutex_);
    knowledge_ = std::move(fresh);
    schemas_ = schemas;
    if (error) error_ = *error;
  }
  if (differs) services_.publish();
}

void SourceKeeper::save() {
  const std::lock_guard writing(writer_mutex_);
  const auto note = [&](const char* error) {
    const std::lock_guard lock(mutex_);
    save_error_ = error;
  };
  try {
    services_.oids.save();
    save_knowledge(services_.store, *config_, knowledge_, saved_);
  } catch (const SqlError& error) {
    note(error.what());
    throw;
  }
  saved_ = knowledge_;
  note("");
}

void SourceKeeper::analyze(std::span<const TablePtr> tables, Cancellation& cancellation, double whole_below) {
  request_refresh(Reading::WithStatistics);
  await_refresh(cancellation);
  const std::shared_ptr<const SourceFigures> reported = knowledge().figures;
  SourceFigures samples;
  for (const TablePtr& table : tables) {
    const TableName name{table->source_schema, table->name};
    if (const auto known = reported->find(name); known != reported->end() && known->second.analyzed) continue;
    const Lease lease = pool_->acquire(cancellation);
    CatalogReader reader(*lease, cancellation);
    samples[name] = sample_table(reader, *table, whole_below);
  }
  update([&](SourceKnowledge& knowledge) {
    samples.insert(knowledge.samples->begin(), knowledge.samples->end());
    replace_if_changed(knowledge.samples, std::move(samples));
  });
  save();
}

void SourceKeeper::set_statistics(const Table& table, const ManualStatistics& statistics) {
  const auto check_count = [](const std::optional<double>& count) {
    if (count && !(*count >= 0 && *count < 1e19))
      throw SqlError(SqlState::InvalidParameterValue, "a count must be from 0 to 1e19");
  };
  check_count(statistics.rows);
  for (const auto& [name, column] : statistics.columns) {
    const std::optional<int> position = table.position_of(name);
    if (!position)
      throw SqlError(SqlState::UndefinedColumn, "column {} of relation {} does not exist", quoted(name),
                     quoted(table.name));
    check_count(column.distinct);
    check_count(column.nulls);
    for (const auto& bound : {column.min, column.max}) {
      if (bound) value_from_text(*bound, table.columns[*position].type);
    }
  }
  update([&](SourceKnowledge& knowledge) {
    ManualFigures manual = *knowledge.manual;
    merge_into(manual[{table.source_schema, table.name}], statistics);
    replace_if_changed(knowledge.manual, std::move(manual));
  });
  try {
    save();
  } catch (const SqlError&) {
    // As a copy, so that the next save writes it, in case this one got part of the way.
    update([&](SourceKnowledge& knowledge) { knowledge.manual = std::make_shared<ManualFigures>(*saved_.manual); });
    throw;
  }
}

}  // namespace sluice
