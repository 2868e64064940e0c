#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/memory.h"

// What the fuzz targets share. Each is one file that includes this and defines try_input().
namespace sluice {

// May throw SqlError, but for an internal error. Anything else that it throws is a finding.
void try_input(std::string_view input);

inline void expect(bool holds, std::string_view claim) {
  if (holds) return;
  fmt::print(stderr, "does not hold: {}\n", claim);
  std::abort();
}

template <class Step>
void allow_refusal(Step step) {
  try {
    step();
  } catch (const SqlError& refusal) {
    // PostgreSQL too reports a binary value of an unknown version as an internal error.
    const bool of_version = std::string_view(refusal.what()).find("version number") != std::string_view::npos;
    expect(refusal.state() != SqlState::InternalError || of_version, refusal.what());
  }
}

// Takes the first byte of the input, as a choice among `count`.
inline std::size_t take_choice(std::string_view& input, std::size_t count) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte % count;
}

// A folder that goes with the process.
inline const std::string& own_folder() {
  static const struct Folder {
    Folder() { expect(mkdtemp(path.data()) != nullptr, "a folder can be made"); }
    ~Folder() { std::filesystem::remove_all(path); }
    std::string path = std::filesystem::temp_directory_path() / "sluice-fuzz-XXXXXX";
  } folder;
  return folder.path;
}

inline std::string write_own_file(const std::string& name, std::string_view contents) {
  std::string path = own_folder() + "/" + name;
  std::filesystem::remove(path);  // some file systems write a truncated file through
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

// Whether a string of this JSON text might be a path that leads out of the folder of its file.
inline bool may_name_other_files(std::string_view json) {
  for (const char* mark : {"\"/", "..", "\\/", "\\u002"}) {
    if (json.find(mark) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace sluice

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry point
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto account = std::make_shared<sluice::MemoryAccount>(std::size_t{256} << 20U);
  const sluice::MemoryScope scope(account);
  sluice::allow_refusal([&] { sluice::try_input({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
