#include "gateway/query/cursor.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace sluice {

Cursor::Cursor(std::unique_ptr<RowStream> stream, Scrolling scrolling, std::shared_ptr<MemoryAccount> memory,
               std::size_t disk_limit)
    : stream_(std::move(stream)), scrolling_(scrolling), kept_(std::move(memory), disk_limit) {}

void Cursor::keep(const Batch& batch, std::uint64_t first) {
  kept_.append(batch);
  kept_firsts_.push_back(first);
}

bool Cursor::read_batch() {
  check_spooled();
  std::optional<Batch> batch;
  try {
    if (stream_) batch = stream_->next();
    if (batch && scrolling_ == Scrolling::WhileSmall && kept_.memory_full()) scrolling_ = Scrolling::No;
    if (batch && scrolls()) keep(*batch, rows_read_);
  } catch (...) {
    failure_ = std::current_exception();
    stream_.reset();
    throw;
  }
  if (!batch) {
    stream_.reset();
    return false;
  }
  current_ = std::move(*batch);
  current_first_ = rows_read_;
  rows_read_ += current_.rows;
  return true;
}

// Makes current_ the batch that holds this row, counted from 0. False when there is no such row.
bool Cursor::load(std::uint64_t row) {
  while (row >= rows_read_) {
    if (!read_batch()) return false;
  }
  if (row >= current_first_ && row < current_first_ + current_.rows) return true;
  const auto first = std::prev(std::upper_bound(kept_firsts_.begin(), kept_firsts_.end(), row));
  current_ = kept_.at(static_cast<std::size_t>(first - kept_firsts_.begin()));
  current_first_ = *first;
  return true;
}

std::optional<Batch> Cursor::forward(std::uint64_t limit) {
  if (!load(position_)) {
    position_ = rows_read_ + 1;
    return std::nullopt;
  }
  const std::uint64_t offset = position_ - current_first_;
  const std::uint64_t count = std::min(limit, current_.rows - offset);
  position_ += count;
  if (count == current_.rows) return std::exchange(current_, scrolls() ? current_ : Batch());
  return current_.slice(offset, count);
}

std::optional<Batch> Cursor::backward(std::uint64_t limit) {
  check_scrolls();
  if (position_ <= 1) {
    position_ = 0;
    return std::nullopt;
  }
  load(position_ - 2);
  const std::uint64_t available = position_ - 1 - current_first_;
  std::vector<RowIndex> rows(std::min(limit, available));
  std::iota(rows.rbegin(), rows.rend(), static_cast<RowIndex>(available - rows.size()));
  position_ -= rows.size();
  return current_.gather(rows);
}

void Cursor::seek(std::uint64_t position) {
  if (position < position_) check_scrolls();
  position_ = position <= rows_read_ || load(position - 1) ? position : rows_read_ + 1;
}

void Cursor::check_scrolls() const {
  if (scrolls()) return;
  throw SqlError(SqlState::ObjectNotInPrerequisiteState, "cursor can only scan forward")
      .with_hint("Declare it with SCROLL option to enable backward scan.");
}

void Cursor::spool_batch() {
  try {
    if (const std::optional<Batch> batch = stream_->next()) {
      keep(*batch, rows_read_);
      rows_read_ += batch->rows;
      return;
    }
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  stream_.reset();
}

void Cursor::spool_all() {
  while (live()) spool_batch();
}

void Cursor::check_spooled() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace sluice
