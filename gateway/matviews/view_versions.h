#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "connectors/row_stream.h"

namespace sluice {

class Request;
class RowFile;

// The rows of each materialised view that a statement or transaction has read, so that a refresh cannot show it two
// versions of one. Thread-safe.
class ViewVersions {
 public:
  std::unique_ptr<RowStream> scan(const Table& view, std::span<const int> columns, Request& request);
  void forget(const Table& view);  // which it has refreshed itself

 private:
  std::mutex mutex_;
  std::map<Oid, std::shared_ptr<const RowFile>> files_;
};

}  // namespace sluice
