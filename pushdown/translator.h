#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "algebra/evaluator.h"
#include "algebra/plan.h"
#include "pushdown/source_query.h"

namespace sluice {

// A fragment is a logical plan over the tables of one source. It has no subqueries, With or lateral joins: those have
// become Semi, Anti, Single and Mark joins. Each part of it that reads no column of the fragment (a parameter, now(),
// an outer column) is computed by the gateway when the statement runs, and sent as a value.

struct TranslationContext {
  const Source& source;
  const EvalContext& session;  // its time zone is part of a cached plan's key
  // The parameters' present values, if known. Other values are checked when they are rendered.
  std::span<const Value> parameters = {};
  bool single_use = false;  // the translation serves one run, so a value that fails to compute is not worth sending
};

enum class Fidelity : std::uint8_t { Refused, Superset, Exact };

struct Verdict {
  Fidelity fidelity = Fidelity::Refused;
  std::string reason = {};  // unless exact: "upper(text) has no exact form in its capabilities"
  bool exact() const { return fidelity == Fidelity::Exact; }
};

// What a dependent join has for one KeyFilter when the statement runs.
struct KeyArgument {
  enum class Form : std::uint8_t { None, List, Range };
  std::uint32_t feed;
  Form form;
  // One column per argument of the filter. List: distinct keys, at least one, without NULLs. Range: the least and the
  // greatest of each column.
  Batch keys;
};

// Pages [first, end) of the one table that a fragment scans; without `end`, all the rest.
struct PageRange {
  std::uint64_t first;
  std::optional<std::uint64_t> end;
};

struct RenderArguments {
  const Bindings& bindings;
  std::span<const KeyArgument> keys = {};  // a filter without one is left out
  std::span<const Batch> shipped = {};     // by Shipped::input, with its columns
  std::optional<PageRange> pages = std::nullopt;
};

// A fragment in a source's SQL, with holes for what is known only at run time. Const and thread-safe.
class Translation {
 public:
  virtual ~Translation() = default;

  // Its rows are the fragment's output. A key list is exact: a row matches no key but the one it equals, and a key
  // that no value at the source can equal is dropped. Throws StalePlan if another value has no exact form.
  virtual SourceQuery render(const RenderArguments& arguments) const = 0;
  // For EXPLAIN: with the values that `bindings` gives, and a mark where keys and shipped rows go.
  virtual std::string describe(const Bindings& bindings) const = 0;
};

struct TranslationResult {
  std::shared_ptr<const Translation> translation;  // null when refused
  std::string reason;
};

// Succeeds only if the source will give exactly the fragment's rows and values, in the order of a Sort at its top
// (under any Project and Limit). A Filter that is `rechecked` may let more rows through.
TranslationResult translate(const Plan& fragment, const TranslationContext& context);

// How well the source can apply `predicate` to the product of these fragments, each of which translates.
Verdict check_predicate(const Expr& predicate, std::span<const Plan> inputs, const TranslationContext& context);

}  // namespace sluice
