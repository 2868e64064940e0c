#pragma once

#include <cstddef>
#include <string>

#include "core/vector.h"

// A column's values as they lie in memory, for files that only this machine reads. The files of materialised views
// outlive the process, so a change to this form needs a new version of theirs.

namespace sluice {

void write_column(const Vector& column, std::size_t rows, std::string& out);  // it is not constant
// Trusts `data`, and moves it past the column.
Vector read_column(const char*& data, Type type, std::size_t rows);

}  // namespace sluice
