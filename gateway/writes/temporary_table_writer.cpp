#include <utility>
#include <vector>

#include "gateway/session/session.h"
#include "gateway/writes/table_writer.h"

namespace sluice {
namespace {

// As in PostgreSQL, an updated row is added anew, and its old version is left out.
class TemporaryTableWriter final : public TableWriter {
 public:
  TemporaryTableWriter(const BoundWrite& write, Request& request, WrittenSink written)
      : write_(write),
        request_(request),
        written_(std::move(written)),
        table_(*request.session().temporary_tables().find(write.table->oid)) {}

  std::uint64_t insert(RowStream& rows) override {
    return for_each(rows, [&](const Batch& batch) { append(batch, write_.inserted); });
  }

  std::uint64_t update(RowStream& rows) override {
    return for_each(rows, [&](const Batch& batch) {
      leave_out(batch);
      append(batch, write_.updated);
    });
  }

  std::uint64_t remove(RowStream& rows) override {
    return for_each(rows, [&](const Batch& batch) {
      leave_out(batch);
      Batch stored{{}, batch.rows};
      for (const ReadColumn& column : write_.version) stored.columns.push_back(batch.columns[column.place]);
      if (write_.returning) written_(stored, batch);
    });
  }

  void finish() override {
    if (!left_out_.empty()) drop_left_out();
    request_.session().store_table(std::move(table_));
  }

 private:
  template <class Apply>
  std::uint64_t for_each(RowStream& rows, Apply apply) {
    std::uint64_t count = 0;
    while (const std::optional<Batch> batch = rows.next()) {
      request_.cancellation().check();
      apply(*batch);
      count += batch->rows;
    }
    return count;
  }

  // Only a serial column is ever left to its default.
  Vector with_serials(int column, const WrittenColumn* given, const Batch& rows) {
    VectorBuilder values(table_.definition()->columns[column].type, rows.rows);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const bool has_value =
          given != nullptr && given->is_default && rows.columns[*given->is_default].get<std::int64_t>(row) == 0;
      has_value ? values.append_row(rows.columns[given->place.value_or(0)], row)
                : values.append(table_.next_serial(column));
    }
    return values.finish();
  }

  void append(const Batch& rows, const std::vector<WrittenColumn>& columns) {
    std::vector<const WrittenColumn*> by_position(table_.definition()->columns.size());
    for (const WrittenColumn& column : columns) by_position[column.column] = &column;
    Batch whole{{}, rows.rows};
    for (const WrittenColumn* given : by_position) {
      const bool is_complete = given != nullptr && given->place && !given->is_default;
      whole.columns.push_back(is_complete ? rows.columns[*given->place]
                                          : with_serials(static_cast<int>(whole.columns.size()), given, rows));
    }
    table_.append(whole);
    if (!write_.returning) return;
    Batch stored{{}, rows.rows};
    for (const int column : write_.returning->stored) stored.columns.push_back(whole.columns[column]);
    written_(stored, rows);
  }

  void leave_out(const Batch& rows) {
    left_out_.resize(table_.rows());
    const Vector& numbers = rows.columns[write_.key.front().place];
    for (std::size_t row = 0; row < rows.rows; ++row) left_out_[numbers.get<std::int64_t>(row)] = true;
  }

  void drop_left_out() {
    left_out_.resize(table_.rows());
    const std::unique_ptr<RowStream> rows = table_.scan_whole_rows();
    table_ = table_.emptied();
    std::size_t number = 0;
    for_each(*rows, [&](const Batch& batch) {
      std::vector<RowIndex> kept;
      for (RowIndex row = 0; row < batch.rows; ++row) {
        if (!left_out_[number++]) kept.push_back(row);
      }
      table_.append(batch.gather(kept));
    });
  }

  const BoundWrite& write_;
  Request& request_;
  WrittenSink written_;
  TemporaryTable table_;
  std::vector<bool> left_out_;  // by row number
};

}  // namespace

std::unique_ptr<TableWriter> temporary_table_writer(const BoundWrite& write, Request& request, WrittenSink written) {
  return std::make_unique<TemporaryTableWriter>(write, request, std::move(written));
}

}  // namespace sluice
