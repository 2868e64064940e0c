#include "catalog/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "core/error.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxFileMegabytes = 64;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

SqlError unreadable(const std::string& path, std::string_view cause) {
  return {SqlState::ConfigFileError, "could not read {}: {}", quoted(path), cause};
}

}  // namespace

std::string read_text_file(const std::string& path) {
  std::ifstream file(path);
  std::string text;
  for (std::array<char, 4096> block; file;) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > kMaxFileMegabytes << 20U) {
      throw unreadable(path, fmt::format("it is larger than {} MB", kMaxFileMegabytes));
    }
  }
  if (!file.is_open() || file.bad()) throw unreadable(path, std::generic_category().message(errno));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') != std::string::npos) {
    throw unreadable(path, "it is UTF-16, or not text; save it as UTF-8");
  }
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  return text;
}

std::string read_secret(const std::string& path) {
  std::string text = read_text_file(path);
  text.resize(std::min(text.find_first_of("\r\n"), text.size()));
  return text;
}

}  // namespace sluice
