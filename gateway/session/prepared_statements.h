#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gateway/session/named_objects.h"
#include "gateway/session/prepared_statement.h"

namespace sluice {

// A session's prepared statements.
class PreparedStatements : public NamedObjects<PreparedStatement> {
 public:
  // These throw PostgreSQL's errors for a name that is taken or unknown. The empty name is always free.
  void add(std::string name, std::shared_ptr<PreparedStatement> statement);
  std::shared_ptr<PreparedStatement> named(std::string_view name) const;
};

}  // namespace sluice
