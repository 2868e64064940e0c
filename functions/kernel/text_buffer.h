#pragma once

#include <cstddef>
#include <string>

#include "core/memory.h"

namespace sluice {

// The string in which a kernel builds one result. It starts empty, in the room that this thread's last one left, so a
// row costs no allocation.
class TextBuffer : public std::string {
 public:
  TextBuffer();
  ~TextBuffer();
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;

  // For a result that can far outgrow its arguments, as it grows. Throws 54000 or 53200 if there is no room for it and
  // `more` bytes.
  void check_size(std::size_t more = 0) {
    if (size() + more > kKeptBytes && size() + more > charge_.bytes()) charge(size() + more);
  }

 private:
  static constexpr std::size_t kKeptBytes = std::size_t{64} << 10U;

  void charge(std::size_t bytes);

  MemoryCharge charge_;
};

}  // namespace sluice
