#include "functions/kernel/text_buffer.h"

#include <algorithm>
#include <utility>

#include "core/text/strings.h"

namespace sluice {
namespace {

thread_local std::string spare_room;

}  // namespace

TextBuffer::TextBuffer() : std::string(std::move(spare_room)) { clear(); }

TextBuffer::~TextBuffer() {
  if (capacity() <= kKeptBytes) swap(spare_room);
}

void TextBuffer::charge(std::size_t bytes) {
  check_value_size(bytes);
  charge_.set(std::min(bytes + kKeptBytes, kMaxValueBytes));
}

}  // namespace sluice
