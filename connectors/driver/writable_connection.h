#pragma once

#include <cstdint>

#include "connectors/driver/driver.h"
#include "connectors/isolation.h"
#include "connectors/row_stream.h"

namespace sluice {

// A connection that can leave read-only mode for one transaction.
class WritableConnection : public Connection {
 public:
  using Connection::Connection;

  // In place of begin_snapshot(). The transaction lasts until commit(), or until end_snapshot() rolls it back.
  virtual void begin_writing(Isolation level) noexcept = 0;
  // As start(), for a statement that changes or locks something. `copied`, which only PostgreSQL takes, gives the rows
  // of a COPY FROM STDIN. After a failure, only a rollback may follow, whole or to a savepoint.
  virtual void start_write(const SourceQuery& query, RowStream* copied, Cancellation& cancellation) = 0;
  // Cannot be cancelled. After an error, only stop() may follow.
  virtual void commit() = 0;

  void run_to_end(std::string sql);  // a write without values or rows, and like commit() otherwise

  // By the last statement, once it has ended. A row that is set to what it held counts.
  std::uint64_t rows_changed() const { return rows_changed_; }

 protected:
  std::uint64_t rows_changed_ = 0;

 private:
  SourceQuery command_;
  Cancellation never_;
};

}  // namespace sluice
