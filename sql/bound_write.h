#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/user.h"
#include "sql/binder.h"

// A write is a query that says what to store where. A "place" is a position in that query's result, and a "column" is
// one in the table.
namespace sluice {

struct WrittenColumn {
  int column;
  std::optional<std::size_t> place;  // none when all rows get the default that the table's holder knows
  std::optional<std::size_t> is_default = std::nullopt;  // the place of a bool, when only some do
};

struct ReadColumn {
  int column;
  std::size_t place;
};

// How a row that was read is found again.
enum class RowIdentity : std::uint8_t {
  None,
  Key,
  Address,   // ctid, rowid or a temporary table's row number: columns that are added at the table's end
  WholeRow,  // rows that are alike in all columns stand for each other
};

struct ColumnAssignment {
  int column;
  Expr value;  // null for DEFAULT
};

// ON CONFLICT.
struct BoundConflict {
  bool updates = false;
  std::vector<std::vector<std::size_t>> keys = {};  // of the unique indexes that count

  // Unless the source resolves conflicts, the query has looked for them, and has these two bools.
  std::size_t found = 0;
  std::size_t wanted = 0;  // found, and to be updated

  struct AtSource {
    std::vector<int> columns;  // none for any unique index
    // For DO UPDATE: scans that stand for the two rows, and expressions over them.
    Plan existing = nullptr;
    Plan excluded = nullptr;
    std::vector<ColumnAssignment> assignments = {};
    Expr condition = nullptr;
  };
  std::optional<AtSource> at_source = std::nullopt;
};

// A query over the rows as they were stored, or before they were deleted.
struct BoundReturning {
  BoundQuery query;
  std::size_t shown = 0;  // of its columns. One more is a bool that a row policy needs to be true
  bool for_client = false;
  TablePtr rows;                    // which it scans: the target's columns, then those of FROM or USING
  std::vector<int> stored;          // those of the former that it reads
  std::vector<ReadColumn> carried;  // and of the latter
};

struct BoundWrite {
  WriteStatement::Kind kind = WriteStatement::Kind::Insert;
  TablePtr table;
  BoundQuery rows;
  std::vector<WrittenColumn> inserted;
  std::vector<WrittenColumn> updated;

  RowIdentity identity = RowIdentity::None;
  std::vector<ReadColumn> key;
  std::vector<ReadColumn> version;     // while these are unchanged, so is what the statement makes of the row
  std::uint32_t target_item = 0;       // Scan::item of the rows to change
  std::optional<std::size_t> allowed;  // the place of a bool that a row policy needs to be true
  std::optional<BoundConflict> conflict;
  std::optional<BoundReturning> returning;

  // Of COPY FROM: the table of the client's rows, which `rows` scans, and whether that query gives just them.
  TablePtr input;
  bool takes_input_as_is = false;
};

enum class ConflictsResolved : std::uint8_t { ByGateway, BySourceIfAble };

BoundWrite bind_write(const WriteStatement& statement, const BindContext& context,
                      ConflictsResolved conflicts = ConflictsResolved::ByGateway);
BoundWrite bind_write(const CopyFromStatement& statement, const BindContext& context);

// Throws unless it is a temporary table or a source's.
TablePtr resolve_written_table(const TableName& name, const NameResolver& names);
void require_write_right(Right right, const Table& table, const NameResolver& names);  // on the whole table

// The default that CREATE TABLE gave a column, in the column's type.
Expr bind_default(const TableColumn& column, const BindContext& context);

SqlError new_row_violates_policy(const Table& table);

}  // namespace sluice
