#pragma once

#include <string_view>

#include "core/error.h"
#include "gateway/activity.h"
#include "gateway/login/applicant.h"

namespace sluice {

class Gateway;

// Each counts the event, and writes it to the command log.
void note_login(Gateway& gateway, const Applicant& applicant, const Activity::Identity& session,
                std::string_view application);
void note_refusal(Gateway& gateway, const Applicant& applicant, std::string_view database, const SqlError& reason);

}  // namespace sluice
