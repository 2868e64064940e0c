#pragma once

#include <exception>

#include "core/error.h"

namespace sluice {

// Any failure, as a client is told of it.
SqlError as_sql_error(const std::exception& failure);

}  // namespace sluice
