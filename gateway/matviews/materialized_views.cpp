#include "gateway/matviews/materialized_views.h"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "catalog/statistics.h"
#include "catalog/view.h"
#include "connectors/waiting.h"
#include "core/time/calendar.h"
#include "gateway/failure.h"
#include "gateway/log/operator_report.h"
#include "gateway/matviews/view_folder.h"
#include "gateway/matviews/view_refresh.h"
#include "gateway/matviews/view_versions.h"
#include "gateway/session/internal_session.h"

namespace sluice {
namespace {

using std::chrono::microseconds;

constexpr std::chrono::milliseconds kTick{200};
constexpr std::size_t kMostScheduledAtOnce = 2;
constexpr std::chrono::seconds kFirstRetry{1};
constexpr std::chrono::minutes kLongestRetry{5};
constexpr std::string_view kApplication = "sluice refresh";

// New statistics make every cached plan and result miss, so rows that have changed little keep the old ones.
bool outdates_statistics(const Table& view, const RowFile& file) {
  constexpr double kNotable = 0.2;
  if (!view.statistics || !view.statistics->rows) return true;
  const double believed = *view.statistics->rows;
  return std::abs(static_cast<double>(file.summary().rows) - believed) > kNotable * believed;
}

// What is known of one view. It is made anew when its definition changes.
struct Entry {
  TablePtr view;
  std::uint64_t identity = 0;
  std::shared_ptr<const RowFile> file = nullptr;
  bool cleared = false;  // it stays without rows until someone refreshes it
  bool has_statistics = false;

  std::shared_ptr<Cancellation> refresh = nullptr;  // of the one under way
  Activity* activity = nullptr;                     // in which that runs
  std::uint64_t refreshes = 0;
  std::uint64_t failures = 0;
  std::int64_t failed_at = 0;
  std::optional<SqlError> error = std::nullopt;

  const ViewDefinition& definition() const { return view->view->definition; }
  bool wants_first_rows() const { return !file && !cleared && definition().populate; }

  void fail(const SqlError& cause) {
    ++failures;
    failed_at = current_timestamp();
    error = cause;
  }

  // The interval counts from the end of a refresh, so that a slow one leaves its sources a pause.
  std::optional<std::int64_t> next_refresh() const {
    const microseconds interval = definition().refresh_interval;
    if (!wants_first_rows() && (!file || interval.count() == 0)) return std::nullopt;
    const std::int64_t due = file ? file->summary().as_of + file->summary().refresh_microseconds + interval.count() : 0;
    if (failures == 0) return due;
    microseconds pause =
        std::min<microseconds>(kFirstRetry * (1U << std::min<std::uint64_t>(failures - 1, 16)), kLongestRetry);
    if (interval.count() > 0) pause = std::min(pause, interval);
    return std::max(due, failed_at + pause.count());
  }
};

using EntryPtr = std::shared_ptr<Entry>;

}  // namespace

class MaterializedViews::State {
 public:
  explicit State(Gateway& gateway) : gateway_(gateway), folder_(gateway.setup()->config->state) {}

  void start() {
    thread_ = std::thread([this] { keep_schedule(); });
  }

  void stop() {
    stopping_.cancel(SqlError(SqlState::AdminShutdown, "the gateway is shutting down"));
    if (thread_.joinable()) thread_.join();
    std::unique_lock lock(mutex_);
    const std::vector<std::future<void>> awaited = std::move(refreshers_);
    lock.unlock();
  }

  std::uint64_t refresh(const Table& view, Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    const EntryPtr entry = entry_for(view);
    while (entry->refresh) await_some_end(lock, cancellation);
    const auto own = entry->refresh = std::make_shared<Cancellation>(&cancellation);
    lock.unlock();
    return run_refresh(*entry, *own);
  }

  void clear(const Table& view) {
    const std::lock_guard lock(mutex_);
    catch_up();
    if (const auto found = entries_.find(view.oid); found != entries_.end()) retire(*found->second);
    folder_.remove(view.oid);
  }

  std::shared_ptr<const RowFile> rows_if_any(const Table& view) {
    const std::lock_guard lock(mutex_);
    catch_up();
    const auto found = entries_.find(view.oid);
    return found == entries_.end() ? nullptr : found->second->file;
  }

  std::shared_ptr<const RowFile> rows_of(const Table& view, Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    const EntryPtr entry = entry_for(view);
    // A reader does not wait for its turn, which the refresh of a view over this one could be holding.
    if (entry->wants_first_rows() && is_due(*entry)) start_refresh(entry);
    while (entry->wants_first_rows() && entry->refresh) await_some_end(lock, cancellation);
    if (entry->file) return entry->file;
    SqlError error(SqlState::ObjectNotInPrerequisiteState, "materialized view {} has not been populated",
                   quoted(view.name));
    throw error.with_hint(entry->error ? "Its refresh has failed; sys.matviews says why."
                                       : "Use the REFRESH MATERIALIZED VIEW command.");
  }

  std::vector<MaterializedViewStatus> status() {
    const std::lock_guard lock(mutex_);
    catch_up();
    std::vector<MaterializedViewStatus> statuses;
    for (const auto& [oid, entry] : entries_) statuses.push_back(status_of(*entry));
    return statuses;
  }

 private:
  static MaterializedViewStatus status_of(const Entry& entry) {
    MaterializedViewStatus status = {entry.view, entry.definition().owner, entry.definition().refresh_interval};
    if (entry.file) {
      const RowFile::Summary& summary = entry.file->summary();
      status.as_of = summary.as_of;
      status.refresh_time = microseconds(summary.refresh_microseconds);
      status.rows = summary.rows;
      status.bytes = entry.file->bytes();
    }
    status.refreshing = entry.refresh != nullptr;
    if (const auto due = entry.next_refresh(); due && !entry.refresh) {
      status.next_refresh = std::max(*due, current_timestamp());
    }
    status.refreshes = entry.refreshes;
    status.failures = entry.failures;
    if (entry.error) status.failed_at = entry.failed_at;
    status.error = entry.error ? entry.error : entry.view->view->problem;
    return status;
  }

  // The functions from here to run_refresh() are called with the mutex held.

  void await_some_end(std::unique_lock<std::mutex>& lock, Cancellation& cancellation) {
    const std::uint64_t ended = refreshes_ended_;
    lock.unlock();
    wait_until(signal_mutex_, signal_, cancellation, kNever, [&] { return refreshes_ended_ != ended; });
    cancellation.check();
    lock.lock();
  }

  static void retire(Entry& entry) {
    entry.cleared = true;
    entry.file.reset();
    entry.has_statistics = false;
    if (!entry.refresh) return;
    entry.refresh->cancel(SqlError(SqlState::ObjectNotInPrerequisiteState,
                                   "materialized view {} changed during its refresh", quoted(entry.view->name)));
  }

  EntryPtr entry_for(const Table& view) {
    catch_up();
    const auto found = entries_.find(view.oid);
    if (found != entries_.end() && found->second->identity == identity_of(view)) return found->second;
    throw SqlError(SqlState::ObjectNotInPrerequisiteState, "materialized view {} was changed or dropped",
                   quoted(view.name));
  }

  // Makes the entries those of the latest catalog.
  void catch_up() {
    const std::shared_ptr<const Catalog> catalog = gateway_.federation().latest_catalog();
    if (catalog->version() == catalog_version_) return;
    catalog_version_ = catalog->version();
    std::set<Oid> defined;
    for (const auto& schema : catalog->schemas()) {
      for (const auto& [name, table] : schema->tables) {
        if (table->kind != TableKind::MaterializedView || !table->view) continue;
        defined.insert(table->oid);
        adopt(table);
      }
    }
    std::erase_if(entries_, [&](const auto& item) {
      if (!defined.contains(item.first)) retire(*item.second);
      return !defined.contains(item.first);
    });
    folder_.remove_all_but(defined);
  }

  void adopt(const TablePtr& view) {
    EntryPtr& entry = entries_[view->oid];
    const std::uint64_t identity = identity_of(*view);
    if (entry && entry->identity == identity) {
      entry->view = view;
      return;
    }
    if (entry) retire(*entry);
    entry = std::make_shared<Entry>(Entry{view, identity});
    try {
      const std::shared_ptr<const RowFile> file = folder_.load(view->oid);
      if (file && file->summary().identity == identity) entry->file = file;
    } catch (const SqlError& error) {
      entry->error = error;
      entry->failed_at = current_timestamp();
    }
  }

  bool is_due(const Entry& entry) const {
    const std::optional<std::int64_t> due = entry.next_refresh();
    const bool awaits_its_source = entry.view->view->problem && entry.view->columns.empty();
    return !entry.refresh && !awaits_its_source && !stopping_.cancelled() && due && *due <= current_timestamp();
  }

  void signal_end() {
    const std::lock_guard lock(signal_mutex_);
    ++refreshes_ended_;
    signal_.notify_all();
  }

  void start_refresh(const EntryPtr& entry) {
    const auto own = std::make_shared<Cancellation>(&stopping_);
    refreshers_.push_back(std::async(std::launch::async, [this, entry, own] { run_refresh(*entry, *own); }));
    entry->refresh = own;
  }

  // The entry is marked as being refreshed.
  std::uint64_t run_refresh(Entry& entry, Cancellation& cancellation) {
    std::unique_lock lock(mutex_);
    const TablePtr view = entry.view;
    lock.unlock();
    std::optional<InternalSession> session;
    std::optional<SqlError> failure;
    std::shared_ptr<const RowFile> file;
    bool wants_statistics = false;
    try {
      session.emplace(gateway_, view->view->definition.owner, kApplication);
      lock.lock();
      entry.activity = &session->activity();
      lock.unlock();
      const std::unique_ptr<RowFileWriter> writer = folder_.start_writing(*view);
      file = write_view_rows(view, *session, *writer, cancellation);
      lock.lock();
      cancellation.check();
      folder_.keep(*writer, view->oid);
      entry.file = file;
      entry.cleared = false;
      ++entry.refreshes;
      entry.failures = 0;
      entry.error.reset();
      wants_statistics = !std::exchange(entry.has_statistics, true) || outdates_statistics(*entry.view, *file);
    } catch (const std::exception& cause) {
      if (!lock.owns_lock()) lock.lock();
      entry.fail(failure.emplace(as_sql_error(cause)));
    }
    entry.activity = nullptr;
    entry.refresh.reset();
    signal_end();
    lock.unlock();
    if (failure) throw SqlError(*failure);
    if (wants_statistics) publish_statistics(*view, *file);
    return file->summary().rows;
  }

  void publish_statistics(const Table& view, const RowFile& file) {
    gateway_.federation().set_local_statistics(view, file.statistics(view));
  }

  void keep_schedule() {
    while (!stopping_.cancelled()) {
      try {
        tick();
      } catch (const std::exception& failure) {
        report_to_operator(fmt::format("materialized views: {}", failure.what()));
      }
      wait_until(signal_mutex_, signal_, stopping_, deadline_after(kTick), [] { return false; });
    }
  }

  void tick() {
    std::vector<std::pair<TablePtr, std::shared_ptr<const RowFile>>> loaded;
    std::unique_lock lock(mutex_);
    catch_up();
    std::erase_if(refreshers_, [](const std::future<void>& refresher) {
      return refresher.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    std::vector<EntryPtr> due;
    for (const auto& [oid, entry] : entries_) {
      if (entry->activity != nullptr) entry->activity->enforce_timeout(Clock::now());
      if (entry->file && !std::exchange(entry->has_statistics, true)) loaded.emplace_back(entry->view, entry->file);
      if (is_due(*entry) && !gateway_.draining()) due.push_back(entry);
    }
    std::sort(due.begin(), due.end(),
              [](const EntryPtr& one, const EntryPtr& other) { return one->next_refresh() < other->next_refresh(); });
    for (const EntryPtr& entry : due) {
      if (refreshers_.size() < kMostScheduledAtOnce) start_refresh(entry);
    }
    lock.unlock();
    for (const auto& [view, file] : loaded) publish_statistics(*view, *file);
  }

  Gateway& gateway_;
  const ViewFolder folder_;
  Cancellation stopping_;

  // Apart from the other, since a cancel takes it to wake a waiter, and refreshes are cancelled with the other held.
  std::mutex signal_mutex_;
  std::condition_variable signal_;
  std::uint64_t refreshes_ended_ = 0;  // changed with both held

  std::mutex mutex_;
  std::uint64_t catalog_version_ = 0;
  std::map<Oid, EntryPtr> entries_;
  std::vector<std::future<void>> refreshers_;  // they record their own failures, and are waited for when destroyed

  std::thread thread_;
};

MaterializedViews::MaterializedViews(Gateway& gateway) : state_(std::make_unique<State>(gateway)) {}

MaterializedViews::~MaterializedViews() = default;

void MaterializedViews::start() { state_->start(); }

void MaterializedViews::stop() { state_->stop(); }

std::uint64_t MaterializedViews::refresh(const TablePtr& view, Request& request) {
  const std::uint64_t rows = state_->refresh(*view, request.cancellation());
  request.view_versions().forget(*view);
  return rows;
}

void MaterializedViews::clear(const Table& view) { state_->clear(view); }

bool MaterializedViews::is_populated(const Table& view) { return state_->rows_if_any(view) != nullptr; }

std::shared_ptr<const RowFile> MaterializedViews::rows_of(const Table& view, Cancellation& cancellation) {
  return state_->rows_of(view, cancellation);
}

std::vector<MaterializedViewStatus> MaterializedViews::status() { return state_->status(); }

}  // namespace sluice
