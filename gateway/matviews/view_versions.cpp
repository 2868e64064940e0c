#include "gateway/matviews/view_versions.h"

#include "gateway/gateway.h"
#include "gateway/matviews/materialized_views.h"
#include "gateway/matviews/row_file.h"
#include "gateway/matviews/view_refresh.h"
#include "gateway/session/request.h"

namespace sluice {

std::unique_ptr<RowStream> ViewVersions::scan(const Table& view, std::span<const int> columns, Request& request) {
  const std::uint64_t identity = identity_of(view);
  std::unique_lock lock(mutex_);
  const auto has_rows = [&] { return files_[view.oid] && files_[view.oid]->summary().identity == identity; };
  if (!has_rows()) {
    // Another request of the transaction could not be cancelled while it waited for the lock.
    lock.unlock();
    std::shared_ptr<const RowFile> file = request.gateway().materialized_views().rows_of(view, request.cancellation());
    lock.lock();
    if (!has_rows()) files_[view.oid] = std::move(file);
  }
  return files_[view.oid]->scan(view, columns);
}

void ViewVersions::forget(const Table& view) {
  const std::lock_guard lock(mutex_);
  files_.erase(view.oid);
}

}  // namespace sluice
