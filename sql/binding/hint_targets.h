#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parsing/written_hints.h"

namespace sluice::binding {

using TableItems = std::vector<std::uint32_t>;  // Scan::item of each, in order

// A FROM item that is not a join.
struct NamedItem {
  std::string name;
  TableItems tables;
};

// Numbers the table references of a statement, and finds those that its hints mean. The binder tells it what it passes.
class HintTargets {
 public:
  HintTargets(const WrittenHints& written, std::string_view attached);

  std::uint32_t add_table(int offset);
  void add_common_table_reference(int offset, const TableItems& tables);

  // The references that are added after a mark are those of what is bound next. Without hints none are kept.
  std::size_t mark() const { return references_.size(); }
  TableItems tables_since(std::size_t mark) const;

  void add_from_item(std::size_t mark, const HintTarget& item);
  // `offset` is that of the block's first target.
  void add_block(int offset, const std::vector<NamedItem>& items);

  // For stored SQL within a statement: its tables are numbered on, and its hints come after the statement's.
  void continue_from(const HintTargets& statement) { tables_ = statement.tables_; }
  void add_nested(HintTargets& nested, int offset);

  bool has(HintKind kind) const;  // of the statement's own, and without a problem so far
  std::vector<Hint> finish();

 private:
  struct Reference {
    std::size_t offset;
    TableItems tables;
  };

  void find_subquery(WrittenHint& written) const;

  std::vector<WrittenHint> hints_;
  std::vector<Hint> nested_;
  std::vector<Reference> references_;
  std::uint32_t tables_ = 0;
};

}  // namespace sluice::binding
