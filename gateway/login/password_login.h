#pragma once

#include <string>

#include "gateway/login/applicant.h"

namespace sluice {

class Gateway;

// Checks a name and a password that came in clear text, under the host rules and the throttle. May wait for the
// directory. Throws 28P01 for a wrong name or password, and 28000 for any other refusal.
LoggedIn log_in_with_password(Gateway& gateway, const Applicant& applicant, const std::string& password);

}  // namespace sluice
