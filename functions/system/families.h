#pragma once

#include "functions/kernel/row_kernel.h"
#include "functions/registry.h"
#include "functions/system/catalog_info.h"
#include "functions/system/session_info.h"

namespace sluice {

Family session_family();
Family catalog_family();
Family privilege_family();
Family access_list_family();
Family size_family();
Family diagnosis_family();
Family information_schema_family();

inline const CatalogInfo& catalog_of(const Scope& scope) { return session_of(scope.context).catalog(); }
inline const CatalogInfo& catalog_of(const Row& row) { return session_of(row.call.context).catalog(); }

}  // namespace sluice
