#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace sluice {

// JSON as people write it: it may have comments, and may not repeat a key. Errors (F0000) name `path`, the place and
// the likely cause, and quote no value, which may be a secret.
nlohmann::json parse_json_file(const std::string& text, const std::string& path);

}  // namespace sluice
