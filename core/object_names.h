#pragma once

#include <string>
#include <string_view>

#include "core/type.h"

namespace sluice {

// Turns the oids of regclass and its kin into names and back, as the session's user and search path see them.
class ObjectNames {
 public:
  virtual ~ObjectNames() = default;
  virtual std::string name_of(TypeId kind, Oid oid) const = 0;
  virtual Oid oid_of(TypeId kind, std::string_view name) const = 0;  // throws when there is none
};

}  // namespace sluice
