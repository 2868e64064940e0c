#pragma once

#include <string_view>

#include "core/type.h"

namespace sluice {

// The oids of objects that no source has. Those below 10,000 are PostgreSQL's.

inline constexpr Oid kCatalogSchemaOid = 11;
inline constexpr Oid kInformationSchemaOid = 13'000;
inline constexpr Oid kSysSchemaOid = 14'000;  // its views follow
inline constexpr Oid kTemporarySchemaOid = 15'000;
inline constexpr Oid kMaintenanceDatabaseOid = 5;
inline constexpr Oid kDatabaseOid = 16'384;
inline constexpr Oid kTablespaceOid = 1663;
inline constexpr Oid kInternalLanguageOid = 12;
inline constexpr Oid kHeapMethodOid = 2;
inline constexpr Oid kBtreeMethodOid = 403;
inline constexpr Oid kHashMethodOid = 405;
inline constexpr Oid kPgClassOid = 1259;
inline constexpr Oid kPgRewriteOid = 2618;
inline constexpr Oid kPgExtensionOid = 3079;

// Owns every object.
inline constexpr Oid kOwnerOid = 6171;
inline constexpr std::string_view kOwnerName = "pg_database_owner";

// Admins are its members.
inline constexpr Oid kReadAllDataOid = 6181;
inline constexpr Oid kWriteAllDataOid = 6182;

// Objects of these kinds are numbered in order.
inline constexpr Oid kFirstBuiltinOid = 10'000;      // functions, operators, operator classes, casts and collations
inline constexpr Oid kFirstDetailOid = 0x1800'0000;  // enum labels and column defaults
inline constexpr Oid kExtensionOid = kFirstBuiltinOid;

// Turns a view's oid into that of its rule, and back.
constexpr Oid rule_counterpart(Oid oid) { return oid ^ 0x4000'0000U; }
// Turns a table's oid into that of its row type, and back.
constexpr Oid row_type_counterpart(Oid oid) { return oid ^ 0x2000'0000U; }

}  // namespace sluice
