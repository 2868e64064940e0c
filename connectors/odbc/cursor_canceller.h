#pragma once

#include <string>

#include "connectors/odbc/handle.h"

namespace sluice {

// psqlODBC's SQLCancel() does nothing while it waits for a cursor's further rows. So a connection's cursors get a name
// that no other has, by which a second connection finds the backend and cancels it, also behind a pooler.
class CursorCanceller {
 public:
  explicit CursorCanceller(std::string connection_string);

  void name_cursor_of(const OdbcHandle& statement) const;
  void cancel() const noexcept;  // blocks for a few seconds at most

 private:
  std::string connection_string_;
  std::string name_;
};

}  // namespace sluice
