// The input is a capability file.

#include "pushdown/source_profile.h"
#include "target.h"

namespace sluice {

void try_input(std::string_view input) {
  if (!may_name_other_files(input)) check_capability_file(write_own_file("dialect.json", input));
}

}  // namespace sluice
