#include "connectors/files/file_driver.h"

#include "connectors/driver/source_errors.h"
#include "connectors/files/folder.h"

namespace sluice {
namespace {

using namespace files;

// The files are read inside next(), on the caller's thread.
class FileConnection final : public Connection {
 public:
  explicit FileConnection(const SourceConfig& config) : Connection(config.name), folder_(Folder::of(config)) {
    server_.dialect = "files";
    server_.snapshots = Snapshots::Shared;
  }

  Folder& folder() const { return *folder_; }

  std::optional<Batch> next() override {
    std::optional<Batch> batch;
    try {
      if (scan_ || open_scan()) batch = read_batch();
    } catch (const FileChanged& error) {
      throw source_changed(source_, error.what());
    } catch (const StalePlan&) {
      throw;
    } catch (const SqlError& error) {
      cancellation_->check();
      throw source_error(source_, error.state(), error.what()).with_hint(error.hint());
    }
    if (!batch) stop();
    return batch;
  }

  void stop() noexcept override {
    scan_.reset();
    table_.reset();
    busy_ = false;
  }

  void begin_snapshot(const std::string& shared_id) noexcept override {
    snapshot_id_ = shared_id;
    snapshot_ = folder_->snapshot(snapshot_id_);
  }
  void end_snapshot() noexcept override { snapshot_.reset(); }
  std::string start_and_share_snapshot(const SourceQuery& query, Cancellation& cancellation) override {
    if (!snapshot_) begin_snapshot({});
    start(query, cancellation);
    return snapshot_id_;
  }

  bool alive(std::chrono::steady_clock::duration /*idle*/) override { return true; }

 private:
  TablePointer find_table(const std::string& name) const {
    if (!snapshot_) return folder_->table(name, *cancellation_);
    const std::lock_guard lock(snapshot_->mutex);
    TablePointer& table = snapshot_->tables[name];
    if (!table) table = folder_->table(name, *cancellation_);
    return table;
  }

  // A query that names no table only measures the round trip.
  bool open_scan() {
    const std::optional<std::string> name = table_of(query_->sql);
    if (!name) return false;
    table_ = find_table(*name);
    if (!table_) throw source_changed(source_, "there are no files for the table " + quoted(*name));
    scan_.emplace(source_, *table_, *query_, *cancellation_);
    return true;
  }

  std::optional<Batch> read_batch() {
    const std::uint64_t before = scan_->bytes_read();
    std::optional<Batch> batch = scan_->next();
    bytes_read_ += scan_->bytes_read() - before;
    return batch;
  }

  std::shared_ptr<Folder> folder_;
  std::shared_ptr<Snapshot> snapshot_;
  std::string snapshot_id_;
  TablePointer table_;
  std::optional<TableScan> scan_;
};

std::vector<TablePointer> tables_of(Connection& connection, Cancellation& cancellation) {
  return static_cast<FileConnection&>(connection).folder().tables(cancellation);
}

}  // namespace

void check_file_options(const SourceUrl& url) { options_for("", url.options); }

std::unique_ptr<Connection> connect_to_files(const SourceConfig& config,
                                             const std::optional<std::string>& /*password*/) {
  return std::make_unique<FileConnection>(config);
}

SourceDescription describe_files(Connection& connection, const SourceConfig& /*config*/, Cancellation& cancellation) {
  SourceDescription description;
  description.schemas = {""};
  for (const TablePointer& table : tables_of(connection, cancellation)) {
    TableDescription& described = description.tables[{"", table->name}];
    for (const FileColumn& column : table->shape.columns) {
      ColumnDescription& added = described.columns.emplace_back();
      added.name = column.name;
      added.type = column.type;
      added.native_type = column.is_partition ? "partition" : "field";
    }
    if (!table->shape.problem.empty()) description.warnings.push_back(table->shape.problem);
  }
  return description;
}

SourceFigures read_file_statistics(Connection& connection, const SourceDescription& /*description*/,
                                   Cancellation& cancellation) {
  SourceFigures all;
  for (const TablePointer& table : tables_of(connection, cancellation)) {
    TableFigures& figures = all[{"", table->name}];
    figures.analyzed = true;
    figures.rows = table->shape.rows;
    std::uint64_t pages = 0;
    for (const DataFile& file : table->files) pages += count_pages(file);
    figures.pages = pages;
    for (const FileColumn& column : table->shape.columns) {
      figures.columns[column.name].distinct = column.distinct;
      figures.columns[column.name].width = column.width;
    }
  }
  return all;
}

}  // namespace sluice
