#include "connectors/driver/writable_connection.h"

#include <utility>

namespace sluice {

void WritableConnection::run_to_end(std::string sql) {
  command_.sql = std::move(sql);
  start_write(command_, nullptr, never_);
  while (busy()) next();
}

}  // namespace sluice
