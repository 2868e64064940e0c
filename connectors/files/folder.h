#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/config.h"
#include "connectors/files/table_scan.h"

namespace sluice::files {

using TablePointer = std::shared_ptr<const FileTable>;

// The tables that a statement has seen, which stay as they were for all its queries.
struct Snapshot {
  std::mutex mutex;
  std::map<std::string, TablePointer> tables;
};

// What all connections to one source share. A table is sampled again only when its files have changed. Thread-safe.
class Folder {
 public:
  static std::shared_ptr<Folder> of(const SourceConfig& config);
  explicit Folder(SourceConfig config);

  std::vector<TablePointer> tables(Cancellation& cancellation);
  TablePointer table(const std::string& name, Cancellation& cancellation);  // null when there is none

  // An empty id gets a fresh snapshot, and its id.
  std::shared_ptr<Snapshot> snapshot(std::string& id);

 private:
  std::map<std::string, FileList> list(Cancellation& cancellation, const std::string* only) const;
  TablePointer sampled(const std::string& name, FileList files, Cancellation& cancellation);

  SourceConfig config_;
  std::filesystem::path root_;
  UrlOptions options_;
  std::mutex mutex_;
  std::map<std::string, TablePointer> known_;
  std::map<std::string, std::weak_ptr<Snapshot>> snapshots_;
  std::uint64_t snapshots_made_ = 0;
};

}  // namespace sluice::files
