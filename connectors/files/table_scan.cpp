#include "connectors/files/table_scan.h"

#include "connectors/driver/source_errors.h"

namespace sluice::files {

TableScan::TableScan(const std::string& source, const FileTable& table, const SourceQuery& query,
                     Cancellation& cancellation)
    : table_(table), query_(query), cancellation_(cancellation) {
  result_.reset(source, query);
  for (const SourceColumn& wanted : query.columns) {
    result_.add_column(wanted.type, wanted.type);
    Output& output = outputs_.emplace_back();
    const std::optional<std::string_view> name = stored_name(wanted, table.name);
    if (!name) continue;
    const FileColumn* column = table.shape.find(*name);
    if (column == nullptr || (!wanted.retyped && !column->type.same_base(wanted.type)))
      throw column_changed(source, wanted);
    if (!column->is_partition) output = {column, CellConverter(wanted.type, column->conventions, wanted.retyped)};
  }
  pieces_ = select_pieces(query, table.name, table.files, table.shape);
}

std::optional<Batch> TableScan::next() {
  while (!result_.full() && next_record()) append_record();
  return result_.take();
}

bool TableScan::next_record() {
  for (; piece_ < pieces_.size(); ++piece_) {
    if (!reader_) open_piece();
    if (reader_->next(pieces_[piece_].end)) return true;
    reader_.reset();
  }
  return false;
}

void TableScan::open_piece() {
  reader_ = open_records(*pieces_[piece_].file, table_.options, cancellation_);
  reader_->skip_to(pieces_[piece_].first);
  offset_ = reader_->input().offset();
  placed_names_ = 0;
  for (Output& output : outputs_) output.cell = kAbsent;
}

void TableScan::place_new_names() {
  for (; placed_names_ < reader_->names().size(); ++placed_names_) {
    const std::string& name = reader_->names()[placed_names_];
    const FileColumn* column = table_.shape.find(name);
    if (column == nullptr) {
      throw reader_->error(quoted(name) + " is in none of the rows that the columns were taken from")
          .with_hint("Name it under the source's \"columns\" key, or add sample_rows=all to the URL.");
    }
    for (Output& output : outputs_) {
      if (output.column == column) output.cell = placed_names_;
    }
  }
}

void TableScan::append_record() {
  if (placed_names_ < reader_->names().size()) place_new_names();
  std::size_t index = 0;
  try {
    for (; index < outputs_.size(); ++index) {
      Output& output = outputs_[index];
      ResultBuilder::Column& column = result_.columns()[index];
      if (!output.converter) {
        column.values.append(pieces_[piece_].constants[index]);
      } else if (output.cell == kAbsent) {
        column.values.append_null();
      } else {
        output.converter->append(reader_->cells()[output.cell], column);
      }
    }
  } catch (const SqlError& cause) {
    if (cause.state() == SqlState::OutOfMemory) throw;
    throw reader_
        ->error(fmt::format("column {}: {}", quoted(query_.columns[index].origin), cause.what()), cause.state())
        .with_hint("The source's \"columns\" key pins a column's type.");
  }
  const std::uint64_t bytes = reader_->input().offset() - offset_;
  offset_ += bytes;
  bytes_read_ += bytes;
  result_.end_rows(1, bytes);
}

}  // namespace sluice::files
