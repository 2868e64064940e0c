#include "gateway/failure.h"

#include <new>

namespace sluice {

SqlError as_sql_error(const std::exception& failure) {
  if (const auto* error = dynamic_cast<const SqlError*>(&failure)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) return {SqlState::OutOfMemory, "out of memory"};
  return {SqlState::InternalError, "internal error: {}", failure.what()};
}

}  // namespace sluice
