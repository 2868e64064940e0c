#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "core/cancellation.h"

namespace sluice {

struct AccessOptions;
class SourceKeeper;
class SourceSession;

// What a client's transaction holds at sources: the snapshots of REPEATABLE READ, and the transaction of the one source
// that it writes to. Savepoints are known by their number, from 0.
class SourceTransaction {
 public:
  // Null when the statement is to have a session of its own.
  std::shared_ptr<SourceSession> for_reading(const std::shared_ptr<SourceKeeper>& keeper, const AccessOptions& options,
                                             Cancellation& cancellation);
  std::shared_ptr<SourceSession> for_writing(const std::shared_ptr<SourceKeeper>& keeper, const AccessOptions& options,
                                             Cancellation& cancellation);

  bool has_written() const { return writer_.has_value(); }
  void check_may_write_to(const std::string& source) const;  // throws 0A000 for a second source

  std::size_t add_savepoint() { return savepoints_++; }
  void release(std::size_t savepoint);
  // A failure is kept, and thrown by all that would use the source later.
  void roll_back_to(std::size_t savepoint) noexcept;
  // After an error, only roll_back() may follow. Throws 08007 when the source may or may not have committed.
  void commit();
  void roll_back() noexcept;

  // Says that the table was made or dropped at the source that is written to, which only this transaction can see.
  void note_definition(std::string schema, std::string name);
  void note_committed();  // by the source itself, as MySQL does with a definition
  // The catalog with those tables as they are for this transaction.
  std::shared_ptr<const Catalog> catalog_over(std::shared_ptr<const Catalog> catalog, Cancellation& cancellation);

 private:
  struct Writer {
    std::shared_ptr<SourceKeeper> keeper;
    std::shared_ptr<SourceSession> session;
    std::size_t savepoints_before;  // that there were at its first write, and still are
    std::size_t savepoints_sent;    // or skipped, since a rollback to them would end the source's transaction
    std::optional<SqlError> failure = std::nullopt;

    std::vector<std::pair<std::string, std::string>> defined = {};
    std::shared_ptr<const Catalog> base = nullptr;  // of `catalog`; null when that is out of date
    std::shared_ptr<const Catalog> catalog = nullptr;
  };

  std::shared_ptr<SourceSession> held(const SourceKeeper& keeper, const AccessOptions& options) const;
  void check_usable() const;

  std::vector<std::shared_ptr<SourceSession>> sessions_;
  std::optional<Writer> writer_;
  std::size_t savepoints_ = 0;
};

}  // namespace sluice
