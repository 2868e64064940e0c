#pragma once

#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "connectors/row_stream.h"
#include "gateway/temporary/batch_store.h"
#include "sql/statement.h"

namespace sluice {

// One version of a temporary table. A copy is cheap, and does not see what is added to the original.
class TemporaryTable {
 public:
  using OnCommit = CreateTableStatement::OnCommit;

  TemporaryTable(TablePtr definition, OnCommit on_commit, std::shared_ptr<MemoryAccount> memory,
                 std::size_t disk_limit);

  const TablePtr& definition() const { return definition_; }
  OnCommit on_commit() const { return on_commit_; }
  std::size_t rows() const { return rows_; }
  // The column after the last is each row's number, from 0.
  std::unique_ptr<RowStream> scan(std::span<const int> columns) const;
  std::unique_ptr<RowStream> scan_whole_rows() const;

  TemporaryTable emptied(bool restart_serials = false) const;
  Value next_serial(int column);  // is not given again after a rollback
  // A statement appends its rows, and then calls finish_writing(). Both throw when a constraint is broken.
  void append(const Batch& batch);
  void append_all(RowStream& rows);
  void finish_writing();
  void add_index(Index index);
  void drop_index(std::string_view name);

 private:
  // The hashes of every key that a unique index has had in any version. Only a repeated one calls for a search.
  struct KeyHashes {
    std::unordered_set<std::uint64_t> seen;
    std::unordered_set<std::uint64_t> repeated;
    MemoryCharge charge;
  };
  class Reader;

  void note_keys(std::size_t index, const Batch& batch);
  void check_unique(std::size_t index) const;

  TablePtr definition_;
  OnCommit on_commit_;
  std::shared_ptr<MemoryAccount> memory_;
  std::size_t disk_limit_;
  std::shared_ptr<BatchStore> store_;
  std::vector<std::size_t> batches_;  // in store_
  Batch tail_;                        // the last rows, while they are too few for a batch of their own
  std::size_t rows_ = 0;
  std::vector<std::shared_ptr<KeyHashes>> key_hashes_;  // by index
  std::shared_ptr<std::vector<std::int64_t>> serials_;  // the last of each column
};

// A session's temporary tables at one moment.
struct TemporaryTables {
  std::vector<std::shared_ptr<const TemporaryTable>> tables;
  std::uint64_t version = 0;  // of their definitions; unique in the process, but 0 when there are none

  const TemporaryTable* find(Oid oid) const;
  // Adds the table, or replaces the one with its oid.
  TemporaryTables with(TemporaryTable table) const;
  TemporaryTables without(Oid oid) const;
  TemporaryTables after_commit() const;
};

}  // namespace sluice
