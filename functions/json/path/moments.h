#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/error.h"
#include "core/eval_context.h"
#include "core/type.h"

namespace sluice::jsonpath {

// What .datetime() makes of a string: a date, time or timestamp, with or without a zone.
struct Moment {
  Type type;
  std::int64_t value;
  int offset;  // of a timestamptz, as it was written
};

using MomentOrError = std::variant<Moment, SqlError>;

MomentOrError read_moment(std::string_view text);  // in one of the ISO forms
// Throws, in place of returning the error, for a picture that is not valid.
MomentOrError read_moment(std::string_view text, std::string_view picture);

std::string text_of(const Moment& moment);

// Nullopt between a time and what has a date. Throws 0A000 if it needs the session's zone and may not use it.
std::optional<int> compare_moments(const Moment& left, const Moment& right, bool uses_time_zone,
                                   const EvalContext& context);

}  // namespace sluice::jsonpath
