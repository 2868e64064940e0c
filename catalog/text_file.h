#pragma once

#include <string>

namespace sluice {

// Files that people write. These throw F0000, with the path and the cause.

// Without any byte-order mark. The file may be a pipe, and must be UTF-8 of at most 64 MB.
std::string read_text_file(const std::string& path);
// Its first line, however that ends.
std::string read_secret(const std::string& path);

}  // namespace sluice
