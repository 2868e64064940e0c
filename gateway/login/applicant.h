#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/user.h"

namespace sluice {

// A client that asks to log in.
struct Applicant {
  std::string user;
  std::string address;
  bool encrypted = false;
  std::optional<std::string> certificate_name = std::nullopt;  // of a verified client certificate
};

// A client that has proved who it is.
struct LoggedIn {
  std::shared_ptr<const User> user;
  std::optional<std::vector<std::string>> directory_groups = std::nullopt;  // when LDAP vouched for it
};

}  // namespace sluice
