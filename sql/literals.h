#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/eval_context.h"
#include "sql/bound_query.h"

namespace sluice {

// A number, without its sign, or a plain quoted string, with its quotes.
struct Literal {
  std::string_view text;  // points into the scanned text
  std::size_t offset = 0;
};

// A text taken apart for the plan cache. Two texts of equal `shape` differ only in their literals.
struct ScannedText {
  std::string shape;
  std::vector<Literal> literals;
};

// Does not parse, and accepts any text. Reuses the buffers of `scanned`.
void scan_literals(std::string_view text, ScannedText& scanned);

// Decides whether a query that was bound from one text also stands for another text of the same shape.
class LiteralGuard {
 public:
  // `literals` are those that `query` was bound with. Nothing of their text is referred to afterwards.
  LiteralGuard(std::span<const Literal> literals, const BoundQuery& query);

  // If the query stands for a text with these literals, appends the values of BoundQuery::lifted to `parameters`.
  // Otherwise, also when a literal is not valid for its type, returns false and leaves `parameters` as they were.
  bool match(std::span<const Literal> literals, const EvalContext& context, std::vector<Value>& parameters) const;

 private:
  struct Pinned {
    std::size_t position;
    std::string text;
  };
  struct Lifted {
    std::size_t position;
    bool negated;
    TypeId written_type;  // Int4, Int8, Numeric, or Unknown for a string
    Type type;
  };

  std::size_t count_;
  std::vector<Pinned> pinned_;
  std::vector<Lifted> lifted_;
};

}  // namespace sluice
