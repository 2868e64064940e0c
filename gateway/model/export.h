#pragma once

#include <string>

namespace sluice {

// The configuration in this file together with all that SQL has defined, as the text of one configuration file. It
// holds no secret: each is left to its variable, or is put into a private file in the state folder's `exported`.
std::string export_configuration(const std::string& config_path);

}  // namespace sluice
