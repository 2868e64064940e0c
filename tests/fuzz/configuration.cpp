// The input is a configuration file. It is only read: no source is opened, and no file outside the target's folder.

#include "catalog/config.h"
#include "catalog/source_url.h"
#include "target.h"

namespace sluice {
namespace {

// Any other variable might hold a path.
void keep_one_variable() {
  write_own_file("secret", "password\n");
  clearenv();
  setenv("X", "x", 1);
}

}  // namespace

void try_input(std::string_view input) {
  [[maybe_unused]] static const bool prepared = (keep_one_variable(), true);
  if (may_name_other_files(input)) return;
  for (const auto& source : load_config(write_own_file("sluice.json", input)).sources) without_password(source->url);
}

}  // namespace sluice
