#include "core/memory.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "core/error.h"

namespace sluice {
namespace {

thread_local std::shared_ptr<MemoryAccount> current_account;

}  // namespace

MemoryAccount::MemoryAccount(std::size_t limit, std::shared_ptr<MemoryAccount> parent)
    : limit_(limit), parent_(std::move(parent)) {}

void MemoryAccount::charge(std::size_t bytes) {
  if (parent_) parent_->charge(bytes);
  const std::size_t total = used_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  if (limit_ != 0 && total > limit_) {
    release(bytes);
    throw SqlError(SqlState::OutOfMemory, "out of memory")
        .with_detail(fmt::format("A request for {} bytes would pass the limit of {} MB.", bytes, limit_ >> 20U));
  }
  if (total > peak()) peak_.store(total, std::memory_order_relaxed);
}

void MemoryAccount::release(std::size_t bytes) noexcept {
  used_.fetch_sub(bytes, std::memory_order_relaxed);
  if (parent_) parent_->release(bytes);
}

MemoryScope::MemoryScope(std::shared_ptr<MemoryAccount> account)
    : outer_(std::exchange(current_account, std::move(account))) {}

MemoryScope::~MemoryScope() { current_account = std::move(outer_); }

MemoryCharge::MemoryCharge(MemoryCharge&& other) noexcept
    : account_(std::move(other.account_)), bytes_(std::exchange(other.bytes_, 0)) {}

MemoryCharge& MemoryCharge::operator=(MemoryCharge&& other) noexcept {
  if (account_) account_->release(bytes_);
  account_ = std::move(other.account_);
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

MemoryCharge::~MemoryCharge() {
  if (account_) account_->release(bytes_);
}

void MemoryCharge::set(std::size_t bytes) {
  if (bytes_ == 0) account_ = current_account;
  if (account_ && bytes > bytes_) account_->charge(bytes - bytes_);
  if (account_ && bytes < bytes_) account_->release(bytes_ - bytes);
  bytes_ = bytes;
}

void Buffer::Free::operator()(void* data) const noexcept { std::free(data); }

void Buffer::resize(std::size_t bytes) {
  const std::size_t before = size();
  charge_.set(bytes);
  void* old = data_.release();
  void* moved = std::realloc(old, std::max<std::size_t>(bytes, 1));
  data_.reset(moved != nullptr ? moved : old);
  if (moved == nullptr) {
    charge_.set(before);
    throw SqlError(SqlState::OutOfMemory, "out of memory");
  }
}

Arena& Arena::operator=(Arena&& other) noexcept {
  blocks_ = std::exchange(other.blocks_, {});
  next_ = std::exchange(other.next_, nullptr);
  free_ = std::exchange(other.free_, 0);
  size_ = std::exchange(other.size_, 0);
  return *this;
}

void* Arena::allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kMostPadding = alignof(std::uint64_t) - 1;
  char* place = allocate(bytes + kMostPadding);
  return place + (-reinterpret_cast<std::uintptr_t>(place) & kMostPadding);
}

void Arena::grow(std::size_t bytes) {
  constexpr std::size_t kFirstBlock = 256;
  constexpr std::size_t kLargestBlock = std::size_t{256} << 10U;
  const std::size_t block = std::max(bytes, std::clamp(size_ * 2, kFirstBlock, kLargestBlock));
  next_ = blocks_.emplace_back(block).data();
  free_ = block;
  size_ += block;
}

}  // namespace sluice
