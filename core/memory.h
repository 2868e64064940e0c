#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice {

// The bytes that one statement (or, as a parent, the whole process) holds. Thread-safe.
class MemoryAccount {
 public:
  explicit MemoryAccount(std::size_t limit = 0, std::shared_ptr<MemoryAccount> parent = nullptr);

  void charge(std::size_t bytes);  // throws 53200 past the limit
  void release(std::size_t bytes) noexcept;
  std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  std::size_t peak() const { return peak_.load(std::memory_order_relaxed); }
  std::size_t limit() const { return limit_; }  // 0 is none

 private:
  std::size_t limit_;
  std::shared_ptr<MemoryAccount> parent_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

// While it lives, each Buffer that this thread makes is charged to `account`.
class MemoryScope {
 public:
  explicit MemoryScope(std::shared_ptr<MemoryAccount> account);
  ~MemoryScope();
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;

 private:
  std::shared_ptr<MemoryAccount> outer_;
};

// Bytes held against the account of the MemoryScope in which it first grew. For memory that is not in a Buffer.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  MemoryCharge(MemoryCharge&& other) noexcept;
  MemoryCharge& operator=(MemoryCharge&& other) noexcept;
  ~MemoryCharge();

  void set(std::size_t bytes);
  std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<MemoryAccount> account_;
  std::size_t bytes_ = 0;
};

// Charged, uninitialised memory, aligned for any value.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes) { resize(bytes); }

  void resize(std::size_t bytes);  // keeps the contents
  std::size_t size() const { return charge_.bytes(); }
  template <class T = char>
  T* data() const {
    return static_cast<T*>(data_.get());
  }

 private:
  struct Free {
    void operator()(void* data) const noexcept;
  };
  std::unique_ptr<void, Free> data_;
  MemoryCharge charge_;
};

// Holds the bytes that strings and long numerics point to. Nothing moves or is freed until the arena goes.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { *this = std::move(other); }
  Arena& operator=(Arena&& other) noexcept;  // leaves `other` empty and usable

  char* allocate(std::size_t bytes) {
    if (bytes > free_) grow(bytes);
    free_ -= bytes;
    next_ += bytes;
    return next_ - bytes;
  }
  void* allocate_aligned(std::size_t bytes);  // to 8 bytes
  std::string_view store(std::string_view bytes) {
    char* place = allocate(bytes.size());
    bytes.copy(place, bytes.size());
    return {place, bytes.size()};
  }
  std::size_t size() const { return size_; }

 private:
  void grow(std::size_t bytes);

  std::vector<Buffer> blocks_;
  char* next_ = nullptr;
  std::size_t free_ = 0;
  std::size_t size_ = 0;
};

}  // namespace sluice
