#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sluice {

// The XML files of one table of a file source, read one after another.
class DocumentFiles {
 public:
  virtual ~DocumentFiles() = default;

  virtual std::size_t count() const = 0;
  virtual bool next_file() = 0;  // also comes before the first
  // These speak of the current file.
  virtual const std::string& name() const = 0;
  virtual std::string_view next_block() = 0;  // empty at its end; valid until the next call

  virtual const std::string& encoding() const = 0;  // empty when the documents name their own
};

}  // namespace sluice
