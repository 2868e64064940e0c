#pragma once

#include <string_view>

#include "catalog/table.h"

// A query of sys.native is a view that no catalog lists, with the query as its definition. Its source is a stand-in for
// the real one, whose dialect can do nothing but send that text.

namespace sluice {

inline constexpr std::string_view kNativeDialect = "native";

inline bool is_native(const Source& source) { return source.dialect == kNativeDialect; }
inline bool is_native(const Table& table) { return table.source && is_native(*table.source); }

}  // namespace sluice
