#pragma once

#include <memory>

#include "catalog/table.h"
#include "core/cancellation.h"
#include "functions/xml/document_files.h"

namespace sluice {

// The files behind a table, whole. Throws 42809 unless they are XML files. The caller checks the user's rights.
std::unique_ptr<DocumentFiles> open_document_files(const Table& table, Cancellation& cancellation);

}  // namespace sluice
