#pragma once

#include <string_view>

#include "gateway/console/http.h"

namespace sluice {

class Visits;

// Answers a call of the console's page: a JSON object that is posted to /api/ACTION.
HttpResponse answer_call(std::string_view action, const HttpRequest& request, Gateway& gateway, Visits& visits);

}  // namespace sluice
