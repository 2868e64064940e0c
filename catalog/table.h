#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace sluice {

struct Partitioning;     // catalog/partitioning.h
struct Protection;       // catalog/model.h
struct SourceConfig;     // catalog/config.h
struct TableStatistics;  // catalog/statistics.h
struct View;             // catalog/view.h

// A database or folder behind the gateway, with what was learnt on connecting to it.
struct Source {
  std::string name;
  std::string dialect;            // the built-in capability file: postgresql, mariadb, mysql, sqlite
  std::string capabilities_file;  // the path of the user's own, or empty
  std::string version;
  double round_trip_ms = 0;  // as measured
  std::shared_ptr<const SourceConfig> config;
  std::string refinements = {};  // JSON that the driver lays over the dialect, under the user's own file
};

struct TableColumn {
  std::string name;
  Type type;
  bool not_null = false;  // only where the source enforces it on the value that Sluice sees
  // How the source holds it, for the translator. All in lower case but `collation`.
  std::string native_type;  // without length: "int unsigned", "enum", "datetime"; SQLite's declared type
  std::string character_set;
  std::string collation;      // as the source names it, also when that is the database's default
  bool binary_order = true;   // the source orders its text by code point, and no two different strings are equal
  bool deterministic = true;  // no two different strings are equal at the source
  bool retyped = false;       // the configuration gave it its type, so it is read as text and converted here
  std::string default_expression;
  std::string comment;
  char generated = 0;  // 'a' for an identity always, 'd' for one by default or auto_increment, 's' for a computed value
  std::string declaration = {};  // MySQL only: its whole type, "datetime(3) not null"
};

struct Index {
  Oid oid = 0;
  Oid constraint_oid = 0;  // when it backs a primary key or a unique constraint
  std::string name;
  std::vector<int> columns;  // positions in Table::columns; partial and expression indexes are left out
  bool unique = false;       // enforced at all times, under Sluice's equality too
  bool primary = false;
  bool ordered = true;     // serves ranges and ORDER BY
  bool clustered = false;  // holds the rows themselves
};

struct ForeignKey {
  Oid oid = 0;
  std::string name;
  std::vector<int> columns;
  Oid target_table = 0;
  std::vector<int> target_columns;
  char on_update = 'a';  // as pg_constraint has them
  char on_delete = 'a';
  bool enforced = false;
};

// Stored by number. A Parent has rows of its own, and those of the tables that inherit from it.
enum class TableKind : std::uint8_t { Table, View, MaterializedView, Partitioned, Foreign, System, Temporary, Parent };

struct Table {
  Oid oid = 0;
  std::string schema;  // as clients see it
  std::string name;
  TableKind kind = TableKind::Table;
  std::shared_ptr<const Source> source;  // null for the gateway's own views, and where it holds the rows
  std::string source_schema;             // empty where the source has none
  std::vector<TableColumn> columns;
  std::vector<Index> indexes;
  std::vector<ForeignKey> foreign_keys;
  std::string comment;
  std::string view_definition;
  std::shared_ptr<const TableStatistics> statistics;  // null when there are none
  // Of one table over many (catalog/partitioning.h). It then has no source of its own.
  std::shared_ptr<const Partitioning> partitioning = nullptr;
  std::shared_ptr<const View> view = nullptr;              // of a view or materialised view that the gateway defines
  std::shared_ptr<const Protection> protection = nullptr;  // its policies and masks; null when it has none
  bool transactional = true;                               // the source can roll back a change to it
  bool row_ids = false;                                    // the source gives each row an address: ctid, rowid
  bool rewritten = false;           // by rules or row security at the source, which its COPY would not follow
  std::string source_catalog = {};  // set on the stand-in by which a Trino cluster reads another source's table
  bool only = false;                // set on the stand-in for `ONLY name`

  std::optional<int> position_of(std::string_view column) const;
};

using TablePtr = std::shared_ptr<const Table>;

// The table as `ONLY name` means it. The source is always told, since it may have children that the catalog lacks.
TablePtr without_children(const TablePtr& table);

}  // namespace sluice
