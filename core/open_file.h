#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sluice {

// Owns the descriptor of a file. Failures throw 53100 for a full disk and 58030 otherwise, without naming the path.
class OpenFile {
 public:
  static constexpr std::string_view kUniquePrefix = "sluice-partial-";

  OpenFile() = default;
  // `flags` are those of open(2). A file that this makes is private. `role` is static, and names it in errors.
  OpenFile(const std::string& path, int flags, const char* role);
  OpenFile(OpenFile&& other) noexcept;
  OpenFile& operator=(OpenFile&& other) noexcept;
  ~OpenFile();

  // With a name of its own in `folder`, which `path` is given.
  static OpenFile make_unique(const std::string& folder, std::string& path, const char* role);

  int descriptor() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }
  std::size_t size() const;

  void write(std::string_view bytes) const;
  void write_at(std::size_t offset, std::string_view bytes) const;
  void read(std::size_t offset, char* into, std::size_t bytes) const;  // thread-safe
  void sync() const;

 private:
  [[noreturn]] void fail(std::string_view action, int number) const;

  int descriptor_ = -1;
  const char* role_ = "a file";
};

}  // namespace sluice
