#include "connectors/files/folder.h"

#include <algorithm>
#include <utility>

#include "catalog/source_url.h"
#include "connectors/driver/source_errors.h"

namespace sluice::files {
namespace {

// A user's own account at the source changes its configuration, but not what its files hold.
bool is_read_alike(const SourceConfig& one, const SourceConfig& other) {
  return one.url == other.url && one.folder == other.folder && one.columns == other.columns;
}

}  // namespace

std::shared_ptr<Folder> Folder::of(const SourceConfig& config) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<Folder>> by_source;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Folder>& folder = by_source[config.name];
  if (!folder || !is_read_alike(folder->config_, config)) folder = std::make_shared<Folder>(config);
  return folder;
}

Folder::Folder(SourceConfig config) : config_(std::move(config)) {
  SourceUrl url = parse_url(config_.url);
  root_ = std::filesystem::path(config_.folder) / (url.hosts + url.path);
  options_ = std::move(url.options);
}

std::map<std::string, FileList> Folder::list(Cancellation& cancellation, const std::string* only) const {
  try {
    return list_tables(std::filesystem::canonical(root_), cancellation, only);
  } catch (const std::filesystem::filesystem_error& error) {
    throw source_unreachable(config_.name, fmt::format("{}: {}", error.path1().string(), error.code().message()));
  }
}

TablePointer Folder::sampled(const std::string& name, FileList files, Cancellation& cancellation) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(name); found != known_.end() && found->second->files == files)
      return found->second;
  }
  const auto table = std::make_shared<FileTable>(FileTable{name, std::move(files), options_for(name, options_), {}});
  table->shape = infer_shape(table->files, table->options, cancellation);
  // A key that the sample missed can be named in the configuration.
  for (const auto& pinned : config_.columns) {
    if (!pinned.first.starts_with(name + '.') || table->files[0].format == Format::Delimited) continue;
    const std::string column = pinned.first.substr(name.size() + 1);
    if (table->shape.find(column) == nullptr)
      table->shape.columns.push_back({column, types::Text, table->options.conventions});
  }
  const std::lock_guard lock(mutex_);
  return known_[name] = table;
}

std::vector<TablePointer> Folder::tables(Cancellation& cancellation) {
  std::map<std::string, FileList> listed = list(cancellation, nullptr);
  std::vector<TablePointer> tables;
  tables.reserve(listed.size());
  for (auto& [name, files] : listed) tables.push_back(sampled(name, std::move(files), cancellation));
  const std::lock_guard lock(mutex_);
  std::erase_if(known_, [&](const auto& entry) { return !listed.contains(entry.first); });
  return tables;
}

TablePointer Folder::table(const std::string& name, Cancellation& cancellation) {
  std::map<std::string, FileList> listed = list(cancellation, &name);
  return listed.contains(name) ? sampled(name, std::move(listed[name]), cancellation) : nullptr;
}

std::shared_ptr<Snapshot> Folder::snapshot(std::string& id) {
  const std::lock_guard lock(mutex_);
  std::erase_if(snapshots_, [](const auto& entry) { return entry.second.expired(); });
  if (id.empty()) id = std::to_string(++snapshots_made_);
  std::shared_ptr<Snapshot> shared = snapshots_[id].lock();
  if (!shared) snapshots_[id] = shared = std::make_shared<Snapshot>();
  return shared;
}

}  // namespace sluice::files
