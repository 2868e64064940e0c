#pragma once

#include <cstdint>

#include "core/error.h"
#include "core/type.h"

namespace sluice {

// A run found that one table reference, with its filters, has at least this many rows.
struct RowsSeen {
  Oid table = 0;
  std::uint32_t item = 0;  // Scan::item
  double rows = 0;
};

// Ends a run, before its first row, whose plan was made for far fewer rows. The statement is planned again with them.
class Misestimate : public SqlError {
 public:
  explicit Misestimate(RowsSeen seen)
      : SqlError(SqlState::InternalError, "a table has far more rows than were planned for"), seen_(seen) {}
  const RowsSeen& seen() const { return seen_; }

 private:
  RowsSeen seen_;
};

}  // namespace sluice
