#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "connectors/files/listing.h"
#include "core/error.h"
#include "core/memory.h"

struct gzFile_s;

namespace sluice::files {

// A file is not what the listing said.
class FileChanged : public SqlError {
 public:
  explicit FileChanged(const DataFile& file)
      : SqlError(SqlState::SourceError, "file {} changed while it was read", quoted(file.name)) {}
};

// A window on a file's text, which is decompressed and converted to UTF-8 on the way.
class Input {
 public:
  static constexpr std::size_t kMaxRecordBytes = std::size_t{64} << 20U;

  // With no `encoding`, it is UTF-8, or UTF-16 after a byte-order mark.
  Input(const DataFile& file, const std::string& encoding, Cancellation& cancellation);

  const DataFile& file() const { return file_; }
  std::string_view window() const { return {buffer_.data() + start_, end_ - start_}; }
  std::uint64_t offset() const { return offset_; }  // of the window, in the text
  void consume(std::size_t bytes) {
    start_ += bytes;
    offset_ += bytes;
  }
  // Lengthens the window, which may move. False at the end of the file, or when the window is kMaxRecordBytes long.
  bool extend();
  bool exhausted() const { return exhausted_; }

  SqlError error(std::uint64_t line, std::string_view problem, SqlState state = SqlState::BadCopyFormat) const;

 private:
  SqlError failure(std::string_view problem) const;
  std::size_t read_raw(char* place, std::size_t room);
  std::size_t read_converted(char* place, std::size_t room);

  const DataFile& file_;
  Cancellation& cancellation_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string unconverted_;
  Buffer buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::uint64_t offset_ = 0;
  bool exhausted_ = false;
};

}  // namespace sluice::files
