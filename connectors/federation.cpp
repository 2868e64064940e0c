#include "connectors/federation.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <utility>

#include "connectors/driver/source_errors.h"
#include "connectors/knowledge/source_keeper.h"
#include "connectors/model/kept_columns.h"
#include "connectors/model/model_catalog.h"

namespace sluice {
namespace {

using Reading = SourceKeeper::Reading;

// In the order of their names.
using Keepers = std::vector<std::shared_ptr<SourceKeeper>>;

// Where two schemas would have one name, a source's own name wins, and then the earlier source.
std::vector<std::shared_ptr<const Schema>> visible_schemas(const Keepers& keepers) {
  std::vector<std::shared_ptr<const Schema>> all;
  std::set<std::string_view> own_names;
  for (const auto& keeper : keepers) {
    const std::shared_ptr<const SourceSchemas> built = keeper->schemas();
    for (const auto& schema : built->schemas) {
      all.push_back(schema);
      if (schema->name == schema->source->name) own_names.insert(schema->name);
    }
  }
  std::vector<std::shared_ptr<const Schema>> visible;
  std::set<std::string_view> taken = {"pg_catalog", "information_schema", "sys"};
  for (const auto& schema : all) {
    const bool yields = schema->name != schema->source->name && own_names.contains(schema->name);
    if (!yields && taken.insert(schema->name).second) visible.push_back(schema);
  }
  return visible;
}

}  // namespace

struct Federation::State {
  explicit State(const std::string& folder) : store(folder), oids(store) {}

  std::shared_ptr<const Keepers> current_keepers() const {
    const std::lock_guard lock(mutex);
    return keepers;
  }

  std::shared_ptr<const Catalog> current_catalog() const {
    const std::lock_guard lock(mutex);
    return catalog;
  }

  std::shared_ptr<SourceKeeper> keeper_of(const Source& source) const {
    const std::lock_guard lock(mutex);
    for (const auto& keeper : *keepers) {
      if (keeper->config() == source.config) return keeper;
    }
    throw source_changed(source.name, "its configuration has changed");
  }

  // Under publish_mutex.
  std::shared_ptr<const Catalog> build(const std::shared_ptr<const Config>& from) {
    return build_catalog({version, visible_schemas(*current_keepers()), oids, system_tables, current_catalog().get(),
                          kept_columns, local_statistics},
                         from);
  }

  void publish() {
    const std::lock_guard publishing(publish_mutex);
    ++version;
    std::shared_ptr<const Catalog> fresh = build(config);
    if (system_tables != nullptr) kept_columns.keep(*fresh);
    const std::lock_guard lock(mutex);
    catalog.swap(fresh);
  }

  BackgroundTasks background;  // first, so that it waits for its tasks last
  StateStore store;
  OidRegistry oids;
  std::mutex reconfigure_mutex;
  std::mutex publish_mutex;
  std::uint64_t version = 0;
  // These four are under publish_mutex.
  KeptColumns kept_columns{store};
  std::shared_ptr<const Config> config = std::make_shared<const Config>();
  SystemTables* system_tables = nullptr;
  std::unordered_map<Oid, Table> local_statistics;
  std::atomic<bool> always_refresh = false;

  mutable std::mutex mutex;
  std::shared_ptr<const Keepers> keepers = std::make_shared<Keepers>();
  std::shared_ptr<const Catalog> catalog;
};

Federation::Federation(const Config& config, RefreshIntervals intervals)
    : state_(std::make_unique<State>(config.state)) {
  reconfigure(config, intervals);
}

Federation::~Federation() {
  for (const auto& keeper : *state_->keepers) keeper->stop();
}

void Federation::reconfigure(const Config& config, RefreshIntervals intervals, bool reread) {
  const std::lock_guard reconfiguring(state_->reconfigure_mutex);
  const std::shared_ptr<const Keepers> before = state_->current_keepers();
  const SourceKeeper::Services services{state_->store, state_->oids, state_->background,
                                        [state = state_.get()] { state->publish(); }};
  const auto keepers = std::make_shared<Keepers>();
  for (const auto& source : config.sources) {
    const auto same =
        std::find_if(before->begin(), before->end(), [&](const auto& keeper) { return *keeper->config() == *source; });
    keepers->push_back(same != before->end() ? *same : std::make_shared<SourceKeeper>(source, services));
  }
  std::sort(keepers->begin(), keepers->end(),
            [](const auto& left, const auto& right) { return left->config()->name < right->config()->name; });

  for (const auto& keeper : *keepers) {
    keeper->pool()->forget_rejected_password();
    keeper->start(intervals);
    if (reread && std::find(before->begin(), before->end(), keeper) != before->end())
      keeper->request_refresh(Reading::WithStatistics);
  }
  state_->always_refresh = intervals.definitions.count() == 0;
  {
    const std::lock_guard publishing(state_->publish_mutex);
    const std::lock_guard lock(state_->mutex);
    state_->keepers = keepers;
    state_->config = std::make_shared<const Config>(config);
  }
  state_->publish();
  for (const auto& keeper : *before) {
    if (std::find(keepers->begin(), keepers->end(), keeper) == keepers->end()) keeper->stop();
  }
}

std::shared_ptr<const Catalog> Federation::catalog(Cancellation& cancellation) {
  const std::shared_ptr<const Keepers> keepers = state_->current_keepers();
  if (state_->always_refresh) {
    for (const auto& keeper : *keepers) keeper->request_refresh(Reading::Definitions);
  }
  for (const auto& keeper : *keepers) keeper->await_refresh(cancellation);
  return state_->current_catalog();
}

std::shared_ptr<const Catalog> Federation::refreshed_catalog(std::chrono::milliseconds max_age,
                                                             Cancellation& cancellation) {
  const std::shared_ptr<const Keepers> keepers = state_->current_keepers();
  const Reading reading = max_age.count() == 0 ? Reading::WithStatistics : Reading::Definitions;
  for (const auto& keeper : *keepers) keeper->request_refresh(reading, max_age);
  return catalog(cancellation);
}

std::shared_ptr<const Catalog> Federation::catalog_within(RefreshIntervals trusted, Cancellation& cancellation) {
  const std::shared_ptr<const Keepers> keepers = state_->current_keepers();
  for (const auto& keeper : *keepers) {
    if (trusted.definitions.count() >= 0) keeper->request_refresh(Reading::Definitions, trusted.definitions);
    if (trusted.statistics.count() >= 0) keeper->request_refresh(Reading::WithStatistics, trusted.statistics);
  }
  return catalog(cancellation);
}

void Federation::apply_model(SystemTables& system) {
  {
    const std::lock_guard publishing(state_->publish_mutex);
    state_->system_tables = &system;
  }
  state_->publish();
}

void Federation::set_local_statistics(const Table& view, std::shared_ptr<const TableStatistics> statistics) {
  {
    const std::lock_guard publishing(state_->publish_mutex);
    (state_->local_statistics[view.oid] = view).statistics = std::move(statistics);
  }
  state_->publish();
}

std::shared_ptr<const Catalog> Federation::catalog_with(std::shared_ptr<const Config> config) {
  const std::lock_guard publishing(state_->publish_mutex);
  return state_->build(config);
}

std::shared_ptr<const Catalog> Federation::latest_catalog() const { return state_->current_catalog(); }

std::vector<SourceStatus> Federation::status() const {
  const std::shared_ptr<const Keepers> keepers = state_->current_keepers();
  const std::shared_ptr<const Catalog> catalog = state_->current_catalog();
  std::vector<SourceStatus> statuses;
  for (const auto& keeper : *keepers) {
    SourceStatus& status = statuses.emplace_back(keeper->status());
    for (const std::string& name : status.schemas) {
      const Schema* holder = catalog->find_schema(name);
      if (holder == nullptr || !holder->source || holder->source->name == status.name) continue;
      status.warnings.push_back(
          fmt::format("schema {} is hidden by that of source {}", quoted(name), quoted(holder->source->name)));
    }
  }
  return statuses;
}

std::shared_ptr<SourceKeeper> Federation::keeper_of(const Source& source) const { return state_->keeper_of(source); }

void Federation::analyze(std::span<const TablePtr> tables, Cancellation& cancellation, double whole_below) {
  std::map<std::shared_ptr<SourceKeeper>, std::vector<TablePtr>> by_source;
  for (const TablePtr& table : tables) {
    if (table->source) by_source[state_->keeper_of(*table->source)].push_back(table);
  }
  for (const auto& [keeper, own] : by_source) keeper->analyze(own, cancellation, whole_below);
}

void Federation::set_statistics(const Table& table, const ManualStatistics& statistics) {
  if (!table.source) throw SqlError(SqlState::WrongObjectType, "{} is not a table of a source", quoted(table.name));
  state_->keeper_of(*table.source)->set_statistics(table, statistics);
}

}  // namespace sluice
