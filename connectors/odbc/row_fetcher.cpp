#include "connectors/odbc/row_fetcher.h"

#include <algorithm>
#include <utility>

namespace sluice {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 20U;
constexpr double kLeastArrayRows = 64;
// For a column without a bound. Some drivers fill the rest of the room with zeros, so it starts small.
constexpr std::size_t kFirstRoom = 128;
constexpr std::size_t kMostRoom = 8192;

bool is_fixed(SQLSMALLINT c_type) { return c_type != SQL_C_CHAR && c_type != SQL_C_WCHAR && c_type != SQL_C_BINARY; }

}  // namespace

RowFetcher::RowFetcher(const OdbcHandle& statement, const std::vector<OdbcBinding>& bindings, Options options)
    : statement_(statement), block_rows_(options.block_rows) {
  columns_.reserve(bindings.size());
  for (const OdbcBinding& binding : bindings) columns_.push_back({binding});
  const bool all_bounded = std::ranges::all_of(bindings, [](const OdbcBinding& binding) { return binding.width > 0; });
  if (all_bounded || options.rereading == Rereading::InArrays) use_arrays(options.expected_rows);
  if (!all_bounded && options.rereading == Rereading::None) return;
  for (std::size_t index = 0; index < bindings.size(); ++index)
    bind(index, bindings[index].width > 0 ? bindings[index].width : kFirstRoom);
}

// A driver may take a smaller array than is asked of it, or none.
void RowFetcher::use_arrays(double expected_rows) {
  std::size_t row_bytes = 1;
  for (const Column& column : columns_)
    row_bytes += (column.binding.width > 0 ? column.binding.width : kMostRoom) + sizeof(SQLLEN);
  const double wanted = std::min(static_cast<double>(block_rows_), std::max(kLeastArrayRows, expected_rows));
  statuses_.assign(std::clamp<std::size_t>(kBlockBytes / row_bytes, 1, static_cast<std::size_t>(wanted)),
                   SQL_ROW_SUCCESS);
  if (!SQL_SUCCEEDED(SQLSetStmtAttr(statement_.get(), SQL_ATTR_ROWS_FETCHED_PTR, &fetched_, 0))) return;
  SQLSetStmtAttr(statement_.get(), SQL_ATTR_ROW_STATUS_PTR, statuses_.data(), 0);
  SQLSetStmtAttr(statement_.get(), SQL_ATTR_ROW_ARRAY_SIZE, as_attribute(statuses_.size()), 0);
}

void RowFetcher::bind(std::size_t index, std::size_t room) {
  Column& column = columns_[index];
  column.room = room;
  column.values.resize(statuses_.size() * room);
  column.lengths.resize(statuses_.size());
  check_odbc(statement_, SQLBindCol(statement_.get(), index + 1, column.binding.c_type, column.values.data(),
                                    static_cast<SQLLEN>(room), column.lengths.data()));
}

RawRows RowFetcher::fetch() {
  RawRows block;
  while (block.rows < block_rows_ && block.bytes() < kBlockBytes && !interrupted_) {
    const SQLRETURN status = SQLFetch(statement_.get());
    block.last = status == SQL_NO_DATA;
    if (block.last) break;
    check_odbc(statement_, status);
    for (std::size_t row = 0; row < fetched_; ++row) {
      if (statuses_[row] == SQL_ROW_ERROR) check_odbc(statement_, SQL_ERROR);
      for (std::size_t index = 0; index < columns_.size(); ++index) block.append(value(index, row));
    }
    block.rows += fetched_;
    if (std::exchange(has_cramped_, false)) widen_cramped_columns();
  }
  return block;
}

RawRows::Cell RowFetcher::value(std::size_t index, std::size_t row) {
  Column& column = columns_[index];
  if (column.room == 0) return read_in_pieces(index);
  if (column.lengths[row] == SQL_NULL_DATA) return std::nullopt;
  // SQL_NO_TOTAL is negative, and so becomes too long for any room.
  const auto length = is_fixed(column.binding.c_type) ? column.room : static_cast<std::size_t>(column.lengths[row]);
  if (length <= column.room - column.binding.terminator)
    return std::string_view(column.values.data() + row * column.room, length);
  if (column.binding.width > 0) throw OverlongOdbcValue{index};
  has_cramped_ = column.is_cramped = true;
  if (statuses_.size() > 1)
    check_odbc(statement_, SQLSetPos(statement_.get(), row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE));
  return read_in_pieces(index);
}

void RowFetcher::widen_cramped_columns() {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    Column& column = columns_[index];
    if (std::exchange(column.is_cramped, false) && column.room < kMostRoom) bind(index, 2 * column.room);
  }
}

RawRows::Cell RowFetcher::read_in_pieces(std::size_t index) {
  constexpr std::size_t kFirstPieceBytes = 4096;
  const auto [c_type, width, terminator] = columns_[index].binding;
  for (std::size_t filled = 0, piece = kFirstPieceBytes;; filled += piece, piece = filled) {
    if (pieces_.size() < filled + piece + terminator) pieces_.resize(filled + piece + terminator);
    SQLLEN left = 0;
    const SQLRETURN status = SQLGetData(statement_.get(), index + 1, c_type, pieces_.data() + filled,
                                        static_cast<SQLLEN>(piece + terminator), &left);
    if (status == SQL_NO_DATA) return std::string_view(pieces_.data(), filled);
    check_odbc(statement_, status);
    if (left == SQL_NULL_DATA) return std::nullopt;
    if (is_fixed(c_type)) return std::string_view(pieces_.data(), width);
    if (left != SQL_NO_TOTAL && static_cast<std::size_t>(left) <= piece)
      return std::string_view(pieces_.data(), filled + left);
  }
}

}  // namespace sluice
