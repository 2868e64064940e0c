#include "gateway/temporary/temporary_table.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <unordered_map>

#include "catalog/statistics.h"
#include "core/codec.h"
#include "core/compare.h"
#include "functions/casts.h"
#include "pushdown/writes/stored_values.h"

namespace sluice {
namespace {

constexpr std::size_t kTailRows = 256;
constexpr std::size_t kBytesPerKeyHash = 40;

using Key = std::vector<Value>;

std::uint64_t next_version() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

// Calls `visit` with the position and the hash of each key that has no NULL.
template <class Visit>
void for_each_key(const Index& index, const Batch& batch, Visit visit) {
  std::vector<std::uint64_t> hashes(batch.rows);
  for (const int column : index.columns) mix_hashes(batch.columns[column], hashes);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const auto is_null = [&](int column) { return batch.columns[column].is_null(row); };
    if (std::none_of(index.columns.begin(), index.columns.end(), is_null)) visit(row, hashes[row]);
  }
}

bool same_key(const Key& left, const Key& right) {
  return std::equal(left.begin(), left.end(), right.begin(),
                    [](const Value& a, const Value& b) { return compare(a, b) == 0; });
}

SqlError duplicate_key(const Table& table, const Index& index, const Key& key) {
  std::string names;
  std::string values;
  for (std::size_t i = 0; i < key.size(); ++i) {
    names += (i > 0 ? ", " : "") + table.columns[index.columns[i]].name;
    values += (i > 0 ? ", " : "") + to_text(key[i]);
  }
  return SqlError(SqlState::UniqueViolation, "duplicate key value violates unique constraint {}", quoted(index.name))
      .with_detail(fmt::format("Key ({})=({}) already exists.", names, values));
}

void check_not_null(const Table& table, const Batch& batch) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const Vector& values = batch.columns[column];
    for (std::size_t row = 0; table.columns[column].not_null && values.may_have_nulls() && row < batch.rows; ++row) {
      if (!values.is_null(row)) continue;
      throw null_not_allowed(table, table.columns[column]);
    }
  }
}

}  // namespace

class TemporaryTable::Reader : public RowStream {
 public:
  Reader(const TemporaryTable& table, std::span<const int> columns)
      : store_(table.store_), batches_(table.batches_), tail_(table.tail_), columns_(columns.begin(), columns.end()) {}

  std::optional<Batch> next() override {
    const Batch whole = next_ < batches_.size() ? store_->at(batches_[next_++]) : std::exchange(tail_, {});
    if (whole.rows == 0) return std::nullopt;
    Batch chosen{{}, whole.rows};
    for (const int column : columns_)
      chosen.columns.push_back(column < static_cast<int>(whole.columns.size()) ? whole.columns[column]
                                                                               : row_numbers(whole.rows));
    rows_read_ += whole.rows;
    return chosen;
  }

 private:
  Vector row_numbers(std::size_t rows) const {
    Vector numbers(types::Int8, rows);
    std::iota(numbers.values<std::int64_t>(), numbers.values<std::int64_t>() + rows, rows_read_);
    return numbers;
  }

  std::shared_ptr<const BatchStore> store_;
  std::vector<std::size_t> batches_;
  Batch tail_;
  std::vector<int> columns_;
  std::size_t next_ = 0;
  std::size_t rows_read_ = 0;
};

TemporaryTable::TemporaryTable(TablePtr definition, OnCommit on_commit, std::shared_ptr<MemoryAccount> memory,
                               std::size_t disk_limit)
    : definition_(std::move(definition)),
      on_commit_(on_commit),
      memory_(std::move(memory)),
      disk_limit_(disk_limit),
      store_(std::make_shared<BatchStore>(memory_, disk_limit)),
      serials_(std::make_shared<std::vector<std::int64_t>>(definition_->columns.size())) {
  while (key_hashes_.size() < definition_->indexes.size()) key_hashes_.push_back(std::make_shared<KeyHashes>());
}

std::unique_ptr<RowStream> TemporaryTable::scan(std::span<const int> columns) const {
  return std::make_unique<Reader>(*this, columns);
}

std::unique_ptr<RowStream> TemporaryTable::scan_whole_rows() const {
  std::vector<int> columns(definition_->columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return scan(columns);
}

TemporaryTable TemporaryTable::emptied(bool restart_serials) const {
  TemporaryTable empty(definition_, on_commit_, memory_, disk_limit_);
  if (!restart_serials) empty.serials_ = serials_;
  return empty;
}

Value TemporaryTable::next_serial(int column) {
  return cast_value(Value::integer(++(*serials_)[column]), definition_->columns[column].type);
}

void TemporaryTable::append(const Batch& batch) {
  if (batch.rows == 0) return;
  const MemoryScope scope(memory_);
  Batch typed{{}, batch.rows};
  for (const TableColumn& column : definition_->columns) {
    typed.columns.push_back(batch.columns[typed.columns.size()].retyped(column.type));
  }
  check_not_null(*definition_, typed);
  for (std::size_t index = 0; index < key_hashes_.size(); ++index) note_keys(index, typed);
  tail_ = tail_.rows == 0 && typed.rows >= kTailRows ? typed : concatenate({&tail_, &typed});
  if (tail_.rows >= kTailRows) batches_.push_back(store_->append(std::exchange(tail_, {})));
  rows_ += batch.rows;
}

void TemporaryTable::append_all(RowStream& rows) {
  while (const std::optional<Batch> batch = rows.next()) append(*batch);
}

void TemporaryTable::note_keys(std::size_t index, const Batch& batch) {
  if (!definition_->indexes[index].unique) return;
  KeyHashes& hashes = *key_hashes_[index];
  for_each_key(definition_->indexes[index], batch, [&](std::size_t /*row*/, std::uint64_t hash) {
    if (!hashes.seen.insert(hash).second) hashes.repeated.insert(hash);
  });
  hashes.charge.set(hashes.seen.size() * kBytesPerKeyHash);
}

void TemporaryTable::check_unique(std::size_t index) const {
  const auto suspects = std::exchange(key_hashes_[index]->repeated, {});
  if (suspects.empty()) return;
  const Index& definition = definition_->indexes[index];
  std::unordered_map<std::uint64_t, std::vector<Key>> found;
  for (const auto rows = scan_whole_rows(); const std::optional<Batch> batch = rows->next();) {
    for_each_key(definition, *batch, [&](std::size_t row, std::uint64_t hash) {
      if (!suspects.contains(hash)) return;
      Key key;
      for (const int column : definition.columns) key.push_back(batch->columns[column].value(row));
      for (const Key& other : found[hash]) {
        if (same_key(key, other)) throw duplicate_key(*definition_, definition, key);
      }
      found[hash].push_back(std::move(key));
    });
  }
}

void TemporaryTable::finish_writing() {
  for (std::size_t index = 0; index < key_hashes_.size(); ++index) check_unique(index);
  // A changed definition discards plans, so the planner hears only of changes by a factor of two.
  const auto rows = static_cast<double>(rows_);
  const double believed = definition_->statistics ? definition_->statistics->rows.value_or(-1) : -1;
  if (rows <= 2 * believed && believed <= 2 * rows) return;
  Table changed = *definition_;
  changed.statistics = std::make_shared<const TableStatistics>(TableStatistics{rows, std::nullopt, {}, {}, "source"});
  definition_ = std::make_shared<const Table>(std::move(changed));
}

void TemporaryTable::add_index(Index index) {
  Table changed = *definition_;
  changed.indexes.push_back(std::move(index));
  definition_ = std::make_shared<const Table>(std::move(changed));
  key_hashes_.push_back(std::make_shared<KeyHashes>());
  const MemoryScope scope(memory_);
  for (const auto rows = scan_whole_rows(); const std::optional<Batch> batch = rows->next();) {
    note_keys(key_hashes_.size() - 1, *batch);
  }
  check_unique(key_hashes_.size() - 1);
}

void TemporaryTable::drop_index(std::string_view name) {
  Table changed = *definition_;
  const auto index =
      std::find_if(changed.indexes.begin(), changed.indexes.end(), [&](const Index& it) { return it.name == name; });
  if (index->constraint_oid != 0) {
    throw SqlError(SqlState::DependentObjectsStillExist,
                   "cannot drop index {} because a constraint on table {} requires it", name, changed.name);
  }
  key_hashes_.erase(key_hashes_.begin() + (index - changed.indexes.begin()));
  changed.indexes.erase(index);
  definition_ = std::make_shared<const Table>(std::move(changed));
}

const TemporaryTable* TemporaryTables::find(Oid oid) const {
  const auto found =
      std::find_if(tables.begin(), tables.end(), [&](const auto& it) { return it->definition()->oid == oid; });
  return found == tables.end() ? nullptr : found->get();
}

TemporaryTables TemporaryTables::with(TemporaryTable table) const {
  const TemporaryTable* before = find(table.definition()->oid);
  TemporaryTables result = without(table.definition()->oid);
  result.version = before != nullptr && before->definition() == table.definition() ? version : next_version();
  result.tables.push_back(std::make_shared<const TemporaryTable>(std::move(table)));
  return result;
}

TemporaryTables TemporaryTables::without(Oid oid) const {
  TemporaryTables result = *this;
  std::erase_if(result.tables, [&](const auto& table) { return table->definition()->oid == oid; });
  result.version = result.tables.empty() ? 0 : next_version();
  return result;
}

TemporaryTables TemporaryTables::after_commit() const {
  TemporaryTables result = *this;
  for (const auto& table : tables) {
    if (table->on_commit() == TemporaryTable::OnCommit::Drop) result = result.without(table->definition()->oid);
    if (table->on_commit() == TemporaryTable::OnCommit::DeleteRows && table->rows() > 0)
      result = result.with(table->emptied());
  }
  return result;
}

}  // namespace sluice
