#pragma once

#include <string>

#include "connectors/driver/result_builder.h"
#include "connectors/files/inference.h"

namespace sluice::files {

// Turns the cells of one column into values.
class CellConverter {
 public:
  // `pinned`: the configuration chose the type.
  CellConverter(Type type, Conventions conventions, bool pinned)
      : type_(type), conventions_(conventions), pinned_(pinned) {}

  // Throws for a cell that the type cannot hold, or that can be read in two ways.
  void append(const Cell& cell, ResultBuilder::Column& column);

 private:
  std::string_view plain_number(std::string_view text);
  std::string_view plain_moment(std::string_view text);
  Datum read_number(std::string_view text, Cell::Kind kind, ResultBuilder::Column& column);

  Type type_;
  Conventions conventions_;
  bool pinned_;
  std::string first_;
  std::string second_;
};

}  // namespace sluice::files
