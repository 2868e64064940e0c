#include "gateway/cache/view_versions.h"

#include "gateway/cache/materialized_views.h"
#include "gateway/cache/row_file.h"
#include "gateway/cache/view_refresh.h"
#include "gateway/session/session.h"

namespace sluice {

std::unique_ptr<RowStream> ViewVersions::scan(const Table& view, std::span<const int> columns, Request& request) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const RowFile>& file = files_[view.oid];
  if (!file || file->summary().identity != identity_of(view)) {
    file = request.session().gateway().materialized_views().rows_of(view, request.cancellation());
  }
  return file->scan(view, columns);
}

void ViewVersions::forget(const Table& view) {
  const std::lock_guard lock(mutex_);
  files_.erase(view.oid);
}

}  // namespace sluice
