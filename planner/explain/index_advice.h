#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "algebra/plan.h"

namespace sluice {

// Why a source must read all of a table to apply a filter on one of its columns.
struct IndexAdvice {
  enum class Kind : std::uint8_t {
    Missing,  // no index begins with the column
    Cast,     // one does, but the filter has the column in a cast
    Wrapped,  // or in a function
  };

  Kind kind;
  std::string table;
  std::string column;
  std::string index = {};
  std::string wrapping = {};  // the cast's type, or the function's name

  std::string text() const;
  std::string remedy() const;
};

// Nothing for a table that some other term of its filter finds by an index.
std::vector<IndexAdvice> index_advice(const Plan& fragment);

}  // namespace sluice
