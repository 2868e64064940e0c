#include "gateway/model/export.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "gateway/commands/commands.h"

namespace sluice {

int export_file(const std::string& path) {
  fmt::print("{}", export_configuration(path));
  return std::fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace sluice
